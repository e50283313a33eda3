import json

from saywell.testing import CatalogueReaderContract, installed


class Reader(CatalogueReaderContract):
    def make(self, tmp_path):
        return installed("catalogue_readers", self.name)

    def sample(self, folder):
        (folder / self.file).write_text(self.content)
        return folder / self.file


class TestRasa(Reader):
    name, file = "rasa", "domain.yml"
    content = 'version: "3.1"\nresponses:\n  utter_greet:\n  - text: "Hello {name}!"\n'


class TestZendesk(Reader):
    name, file = "zendesk", "macros.json"
    actions = ({"field": "comment_value", "value": "Hi {{ticket.requester.name}}, it is sent."},)
    content = json.dumps({"macros": [{"id": 1, "title": "Sent", "active": True, "actions": actions}]})


class TestIntercom(Reader):
    name, file = "intercom", "macros.json"
    content = json.dumps(
        {
            "type": "list",
            "data": [{"type": "macro", "id": "1", "name": "Sent", "body": "<p>Hi, it is sent.</p>"}],
        }
    )
