from enum import StrEnum


class PromptSections:
    """The name of every section of the built-in prompts, but for the shared ones on `PromptBuilder`."""

    class Responder(StrEnum):
        TASK_DESCRIPTION = "responder.task_description"
        INPUT_GUIDE = "responder.input_guide"
        EXAMPLE_GUIDE = "responder.example_guide"
        TOOL_GUIDE = "responder.tool_guide"
        APPROVED_ONLY = "responder.approved_only"
        STANDING_RULES = "responder.standing_rules"
        RULES = "responder.rules"
        EXAMPLES = "responder.examples"
        EXACT_RESPONSES = "responder.exact_responses"
        DISCLOSURES = "responder.disclosures"
        ALREADY_SENT = "responder.already_sent"
        WITHDRAWN = "responder.withdrawn"
        CORRECTION = "responder.correction"
        TOOL_RESULT = "responder.tool_result"
        TOOL_REPEATED = "responder.tool_repeated"
        TOOL_FAILED = "responder.tool_failed"
        TOOL_OUTCOME_UNKNOWN = "responder.tool_outcome_unknown"
        TOOL_REFUSED = "responder.tool_refused"

    class Ranker(StrEnum):
        TASK_DESCRIPTION = "ranker.task_description"
        STANDING_RULES = "ranker.standing_rules"
        OUTPUT_FORMAT = "ranker.output_format"

    class Pruner(StrEnum):
        TASK_DESCRIPTION = "pruner.task_description"
        OUTPUT_FORMAT = "pruner.output_format"

    class MatchingCommon(StrEnum):
        INPUT_GUIDE = "matching.input_guide"
        RULES = "matching.rules"

    class Reviewer(StrEnum):
        MESSAGE_TASK_DESCRIPTION = "reviewer.message_task_description"
        MESSAGE_INPUT_GUIDE = "reviewer.message_input_guide"
        MESSAGE_OUTPUT_FORMAT = "reviewer.message_output_format"
        MESSAGE_STANDING_RULES = "reviewer.message_standing_rules"
        MESSAGE_RULES = "reviewer.message_rules"
        MESSAGE_FIELDS = "reviewer.message_fields"
        MESSAGE_EXAMPLES = "reviewer.message_examples"
        MESSAGE_ALREADY_SENT = "reviewer.message_already_sent"
        MESSAGE_DRAFT = "reviewer.message_draft"
        MESSAGE_PENDING_CALLS = "reviewer.message_pending_calls"
        MESSAGE_FINDINGS = "reviewer.message_findings"
        MESSAGE_FINDINGS_ONLY = "reviewer.message_findings_only"
        TOOLS_TASK_DESCRIPTION = "reviewer.tools_task_description"
        TOOLS_INPUT_GUIDE = "reviewer.tools_input_guide"
        TOOLS_OUTPUT_FORMAT = "reviewer.tools_output_format"
        TOOLS_STANDING_RULES = "reviewer.tools_standing_rules"
        TOOLS_RULES = "reviewer.tools_rules"
        TOOLS_CALLS = "reviewer.tools_calls"

    class Compacter(StrEnum):
        TASK_DESCRIPTION = "compacter.task_description"
        OUTPUT_FORMAT = "compacter.output_format"
