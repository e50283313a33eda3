"""Nothing unfinished is a completion, and every error says what to do without giving a key away."""

import asyncio
import logging
import socket
import traceback

import pytest

from saywell import ConfigurationError, InvalidInputError, ModelConfig, ModelError, UnusableAnswerError
from tests.plugins.providers.asking import WITH_TOOLS, ask
from tests.support.wire import KEY, Answer, Call


async def failure(model, streamed=False):
    with pytest.raises(ModelError) as caught:
        await ask(model, WITH_TOOLS, streamed)
    return caught.value


@pytest.mark.parametrize(
    ("fault", "kind", "transient", "says"),
    [
        (429, ModelError, True, "lower rate_limit"),
        (500, ModelError, True, "add a fallback"),
        (400, ModelError, False, "Something went wrong"),
        (401, ModelError, False, "set api_key"),
        (402, ModelError, False, "add credit"),
        (403, ModelError, False, "may use 'some-model'"),
        (404, ModelError, False, "has the model 'some-model'"),
        ("error", ModelError, True, "Something went wrong"),
        ("garbage", ModelError, True, "could not be read"),
        ("cut", ModelError, True, "127.0.0.1"),
        ("dropped", ModelError, True, "127.0.0.1"),
        ("truncation", UnusableAnswerError, False, "max_output_tokens"),
        ("refusal", UnusableAnswerError, False, "refused"),
    ],
)
async def test_a_fault_is_one_attempt_and_one_sentence(
    wire, open_model, provider, streamed, fault, kind, transient, says
):
    wire.script(Answer("Your refund of", calls=[Call("find_parcel")], fault=fault), "A retry would get this.")
    error = await failure(await open_model(wire.config(f"{provider}:some-model")), streamed)
    assert (type(error), error.transient, len(wire.requests)) == (kind, transient, 1)
    assert says in str(error)
    assert str(error).endswith(".") and ". " not in str(error)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After-Ms": "250", "Retry-After": "1"}, 0.25),
        ({"Retry-After": "nan"}, None),
    ],
)
async def test_the_wait_that_a_server_asks_for_is_passed_on(wire, open_model, provider, headers, seconds):
    wire.script(Answer(fault=429, headers=headers))
    assert (await failure(await open_model(wire.config(provider)))).retry_after == seconds


async def test_a_spent_quota_is_not_worth_a_retry(wire, open_model):
    wire.script(Answer(raw={"error": {"code": "insufficient_quota", "message": "No credit."}}))
    assert not (await failure(await open_model(wire.config("openai")))).transient


@pytest.mark.parametrize(
    "raw", [{"hello": 1}, [1], {"status": "completed", "choices": [], "stop_reason": "end_turn"}]
)
async def test_json_of_another_shape_is_no_answer(wire, open_model, provider, streamed, raw):
    wire.script(Answer(raw=[raw] if streamed else raw))
    assert (await failure(await open_model(wire.config(provider)), streamed)).transient


@pytest.mark.parametrize("reason", ["schema_enforcement_failed", "pause_turn", "something_new"])
async def test_an_unknown_reason_for_stopping_is_no_answer(wire, open_model, reason):
    wire.script(Answer(raw={"stop_reason": reason, "content": [{"type": "text", "text": "Hi"}]}))
    assert reason in str(await failure(await open_model(wire.config("anthropic"))))


async def test_a_stalled_call_can_be_cancelled_and_the_model_used_again(wire, open_model, provider, streamed):
    wire.script(Answer(fault="stall"), "Back again.")
    model = await open_model(wire.config(provider))
    stalled = asyncio.create_task(ask(model, streamed=streamed))
    while not wire.requests:  # noqa: ASYNC110 (the server is in another thread)
        await asyncio.sleep(0.005)
    stalled.cancel()
    with pytest.raises(asyncio.CancelledError):
        await stalled
    assert (await ask(model, streamed=streamed)).text == "Back again."


async def test_a_server_that_is_down_is_named(open_model, provider, streamed):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        error = await failure(
            await open_model(ModelConfig(f"{provider}:m", base_url=url, api_key=KEY)), streamed
        )
    assert error.transient
    assert str(error) == f"No answer came from {url}: check that the server is running and can be reached."


async def test_a_connection_closed_without_notice_is_opened_again_once(wire, open_model, provider, streamed):
    hang_up = Answer(fault="hang-up")
    wire.script(hang_up, "Hello.", hang_up, hang_up, "A third try would get this.")
    model = await open_model(wire.config(provider))
    assert (await ask(model, streamed=streamed)).text == "Hello."
    assert (await failure(model, streamed)).transient


async def test_a_redirect_is_not_followed(wire, open_model, provider):
    wire.script(Answer(fault=307, headers={"Location": f"{wire.url}/v1/responses"}))
    assert "final address" in str(await failure(await open_model(wire.config(provider))))
    assert len(wire.requests) == 1


@pytest.mark.parametrize("fault", [400, 401, 429, 500, "error"])
async def test_a_key_echoed_by_the_server_is_hidden(wire, open_model, provider, streamed, fault):
    secrets = [KEY, "header-secret-0123", "query-secret-01234"]
    wire.script(Answer(fault=fault, message=f"You sent {' and '.join(secrets)}"))
    config = wire.config(
        provider,
        api_key=KEY,
        base_url=f"{wire.base_url(provider)}?token={secrets[2]}",
        options={"extra_headers": {"X-Gateway": f"Token {secrets[1]}"}},
    )
    told = "".join(traceback.format_exception(await failure(await open_model(config), streamed)))
    assert wire.requests[0].path.endswith(f"?token={secrets[2]}")
    assert not [secret for secret in secrets if secret in told]


async def test_a_key_in_the_urls_path_is_hidden(wire, open_model, provider):
    error = await failure(await open_model(wire.config(provider, base_url=f"{wire.url}/path-secret-0123")))
    assert "/[hidden]/" in str(error) and "path-secret" not in str(error)


async def test_a_login_in_the_url_is_sent_but_never_shown(wire, open_model, caplog):
    caplog.set_level(logging.DEBUG)
    wire.script(Answer(fault=500, message="hunter2 is wrong"))
    url = wire.base_url("compatible").replace("//", "//ada:hunter2@")
    error = await failure(await open_model(wire.config("compatible", base_url=url)))
    assert wire.requests[0].headers["authorization"] == "Basic YWRhOmh1bnRlcjI="
    assert "hunter2" not in f"{error} {caplog.text}"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_the_key_and_url_come_from_the_environment(wire, open_model, monkeypatch, provider):
    variable = f"{provider.upper()}_API_KEY"
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", wire.base_url(provider))
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-admin")
    with pytest.raises(ConfigurationError, match=f"set {variable}"):
        await open_model(ModelConfig(provider))
    monkeypatch.setenv(variable, "sk-wrong")
    assert f"set {variable} to a valid one" in str(await failure(await open_model(ModelConfig(provider))))
    monkeypatch.setenv(variable, f"{KEY}\n")
    wire.script("Hello.")
    assert (await ask(await open_model(ModelConfig(provider)))).text == "Hello."


@pytest.mark.parametrize(
    ("config", "says"),
    [
        (ModelConfig("compatible:llama"), "lacks a base_url"),
        (ModelConfig("compatible", base_url="http://localhost/v1"), "lacks a model name"),
        (ModelConfig("compatible:llama", base_url="localhost:11434"), "HTTP address"),
        (ModelConfig("compatible:llama", base_url="http://localhost:secret/v1"), "HTTP address"),
        (ModelConfig("openai", api_key="secret\nkey"), "paste it again"),
        (ModelConfig("openai", api_key="k", options={"extra_headers": {"A": "secret\r\nB: c"}}), "one line"),
        (ModelConfig("openai", api_key="k", options={"max_tokens": 5}), "max_tokens"),
        (ModelConfig("anthropic", api_key="k", options={"max_output_tokens": 0}), "max_output_tokens"),
    ],
)
async def test_a_bad_setting_is_refused_before_any_call(open_model, config, says):
    with pytest.raises((ConfigurationError, InvalidInputError), match=says) as caught:
        await open_model(config)
    assert "secret" not in str(caught.value)


async def test_a_servers_words_reach_the_report_but_not_the_log(wire, open_agent, provider, caplog):
    wire.script(Answer(fault=400, message="Bad input: my card is 4111"))
    agent = await open_agent(wire.config(provider))
    reply = await (await agent.create_session()).send("my card is 4111")
    assert "Bad input: my card is 4111" in reply.error
    assert "answered 400" in caplog.text and "Bad input" not in caplog.text
