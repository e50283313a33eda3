from saywell.testing import VectorStoreContract, installed


class TestQdrant(VectorStoreContract):
    def make(self, tmp_path):
        return installed("vector_stores", "qdrant", tmp_path)
