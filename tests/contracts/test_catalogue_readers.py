import openpyxl
import pytest

from saywell import CannedResponse
from saywell.records import Imported
from saywell.testing import CatalogueReaderContract, installed
from tests.contracts.judging import assert_caught


class TestCsv(CatalogueReaderContract):
    def make(self, tmp_path):
        return installed("catalogue_readers", "csv")

    def sample(self, folder):
        (path := folder / "responses.csv").write_text(
            'id,template,exact\nhours,"Open at {{ hour }}, daily.",yes\n'
        )
        return path


class TestYaml(CatalogueReaderContract):
    def make(self, tmp_path):
        return installed("catalogue_readers", "yaml")

    def sample(self, folder):
        (path := folder / "responses.yaml").write_text("- template: Open at {{ hour }}.\n  signals: [when]\n")
        return path


class TestXlsx(CatalogueReaderContract):
    def make(self, tmp_path):
        return installed("catalogue_readers", "xlsx")

    def sample(self, folder):
        book = openpyxl.Workbook()
        book.active.append(["template"])
        book.active.append(["Open at {{ hour }}."])
        book.save(path := folder / "responses.xlsx")
        return path


class Careless:
    """Claims every file, lets a decoding error out, and says nothing of where a response is from."""

    def __init__(self, origin=None):
        self.origin = origin

    def recognises(self, path):
        return True

    async def read(self, path, options):
        return Imported(
            (CannedResponse(template=f"{len(path.read_bytes().decode())} letters", origin=self.origin),)
        )


@pytest.mark.parametrize(
    ("origin", "caught_by", "error"),
    [
        (None, "its_own_kind", AssertionError),
        ("line 1", "other_files", AssertionError),
        ("line 1", "damaged", UnicodeDecodeError),
    ],
)
def test_a_broken_reader_is_caught(origin, caught_by, error, tmp_path):
    assert_caught(TestCsv, lambda: Careless(origin), caught_by, tmp_path, error)
