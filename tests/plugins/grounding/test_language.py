import subprocess
import sys

import pytest
from babel.dates import get_day_names, get_month_names

from saywell_plugins.grounding.reading.language import vocabulary


def by_name(names):
    return {name.lower(): number for number, name in names.items()}.items()


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "it", "nl", "pt"])
def test_the_months_read_with_no_locale_are_those_of_the_locale_data(language):
    assert by_name(get_month_names(locale=language)) <= vocabulary("").months.items()


def test_english_agrees_with_the_locale_data():
    assert by_name(get_month_names("abbreviated", locale="en")) <= vocabulary("en").months.items()
    assert by_name(get_day_names(locale="en")) == vocabulary("en").weekdays.items()


def test_only_another_language_loads_babel():
    script = (
        "import sys; from saywell_plugins.grounding.reading import Reader\n"
        "for language in ('', 'en', 'pl'): Reader(language); print('babel' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["False", "False", "True"]
