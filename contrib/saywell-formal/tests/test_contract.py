from saywell.testing import PromptBuilderContract, installed


class TestFormal(PromptBuilderContract):
    def make(self, tmp_path):
        return installed("prompt_builders", "formal")
