"""The contract of a catalogue reader."""

from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from saywell.contracts import CatalogueReader
from saywell.errors import InvalidInputError
from saywell.records import Imported
from saywell.testing.contract import Blocking, Contract

_JUNK = st.sampled_from([b"", b"\xff\xfe", b"\0", b'"', b"\n", b"null", b"[]", b"{{"]) | st.binary(max_size=4)


class CatalogueReaderContract(Contract[CatalogueReader]):
    """Give `make` and `sample`."""

    def sample(self, folder: Path) -> Path:
        """Write a sound file with at least one response."""
        raise NotImplementedError

    def test_it_reads_its_own_kind_of_file_the_same_each_time(
        self, subject: Blocking, tmp_path: Path
    ) -> None:
        path = self.sample(tmp_path)
        assert subject.component.recognises(path)
        assert _read(subject, path).responses
        assert _read(subject, path) == _read(subject, path), "Ids and versions must outlast a restart."

    def test_it_leaves_other_files_alone(self, subject: Blocking, tmp_path: Path) -> None:
        (picture := tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\xff")
        assert not subject.component.recognises(picture)

    def test_a_damaged_file_is_read_or_refused_clearly(self, subject: Blocking, tmp_path: Path) -> None:
        path = self.sample(tmp_path)
        sound = path.read_bytes()

        @self.settings
        @given(start=st.integers(0, len(sound)), lost=st.sampled_from([0, 1, 9, len(sound)]), junk=_JUNK)
        def check(start: int, lost: int, junk: bytes) -> None:
            path.write_bytes(sound[:start] + junk + sound[start + lost :])
            subject.component.recognises(path)
            with suppress(InvalidInputError):
                _read(subject, path)

        check()


def _read(reader: Blocking, path: Path) -> Imported:
    imported = reader.read(path, {})
    assert isinstance(imported, Imported)
    for response in imported.responses:
        assert response.origin, "Later errors name a response by its `origin`."
    return imported
