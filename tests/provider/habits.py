"""The ways in which models and servers depart from a plain reply.

Each is a function of the request's body, the right answer as text, and the tokens used.
Habits last; faults strike one call at random.
"""

import json
import re

from tests.provider.replies import Reply, allowance, completion, content, error, hang_up

LONG_THOUGHT_TOKENS = 3000
HIDDEN_TOKENS = 900
_NO_SYSTEM_ROLE = "The system role is not supported by this model."


def plain(body, answer, usage):
    """Answers, and is cut off if the allowance is too small."""
    most = allowance(body)
    if most and usage["completion_tokens"] > most:
        kept = len(answer) * most // usage["completion_tokens"]
        return content(answer[:kept], finish_reason="length", usage=_wrote(usage, most))
    return content(answer, usage=usage)


def parts(body, answer, usage):
    """Sends a list of parts, the first of them a wrong draft."""
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": _draft(answer)}]}
    return completion({"content": [thinking, {"type": "text", "text": answer}]}, usage=usage)


def in_reasoning(body, answer, usage):
    """When held to a schema, puts the answer in the field meant for its thinking."""
    if "response_format" in body:
        return completion({"content": "", "reasoning_content": answer}, usage=usage)
    return plain(body, answer, usage)


def thought(body, answer, usage):
    return content(f"<thought>Perhaps {_draft(answer)}</thought>{answer}", usage=usage)


def closing_tag(body, answer, usage):
    """Thinks aloud with no opening tag, which the server's template has already written."""
    return content(f"Perhaps {_draft(answer)}\n</think>\n{answer}", usage=usage)


def preamble(body, answer, usage):
    return content(f"Certainly! This is the JSON.\n```json\n{answer}\n```", usage=usage)


def long_thinker(body, answer, usage):
    """Needs 3,000 tokens in all. With fewer it gets no further than a wrong draft."""
    most = allowance(body) or LONG_THOUGHT_TOKENS
    thinking = f"Perhaps {_draft(answer)}"
    if most < LONG_THOUGHT_TOKENS:
        message = {"content": "", "reasoning_content": thinking}
        return completion(message, finish_reason="length", usage=_wrote(usage, most) | _reasoned(most))
    spent = _wrote(usage, LONG_THOUGHT_TOKENS) | _reasoned(LONG_THOUGHT_TOKENS - usage["completion_tokens"])
    return completion({"content": answer, "reasoning_content": thinking}, usage=spent)


def hidden_tokens(body, answer, usage):
    """Counts its reasoning in the total, but not among the completion tokens."""
    total = {"total_tokens": usage["total_tokens"] + HIDDEN_TOKENS}
    return content(answer, usage=usage | total | _reasoned(HIDDEN_TOKENS))


def no_usage(body, answer, usage):
    reply = content(answer)
    del reply.body["usage"]
    return reply


def no_schema(body, answer, usage):
    if "response_format" in body:
        return error(400, "invalid_request_error", message="Unsupported parameter: response_format.")
    return plain(body, answer, usage)


def no_json_mode(body, answer, usage):
    """Refuses a schema without naming the parameter, and not in OpenAI's layout."""
    if "response_format" in body:
        return Reply(400, {"code": 20024, "message": "Json mode is not supported for this model."})
    return plain(body, answer, usage)


def no_system(body, answer, usage):
    if _has_system_message(body):
        return error(400, "invalid_request_error", message=_NO_SYSTEM_ROLE)
    return plain(body, answer, usage)


def wrapped_error(body, answer, usage):
    """Refuses a system message as OpenRouter does: under status 200, with the reason quoted inside."""
    if _has_system_message(body):
        upstream = {"raw": json.dumps({"error": {"message": _NO_SYSTEM_ROLE}})}
        return Reply(
            200, {"error": {"code": 400, "message": "Provider returned error", "metadata": upstream}}
        )
    return plain(body, answer, usage)


def low_credit(body, answer, usage):
    """Has no credit, and says so only in words, under status 400."""
    return error(400, "invalid_request_error", message="Your credit balance is too low.")


def _has_system_message(body):
    return any(message["role"] == "system" for message in body["messages"])


def _draft(answer):
    """The answer with every verdict reversed, so that a client which reads a draft is caught."""
    return re.sub(r"\b(true|false)\b", lambda word: "false" if word[0] == "true" else "true", answer)


def _wrote(usage, tokens):
    return usage | {"completion_tokens": tokens, "total_tokens": usage["prompt_tokens"] + tokens}


def _reasoned(tokens):
    return {"completion_tokens_details": {"reasoning_tokens": tokens}}


HABITS = {
    "parts": parts,
    "in-reasoning": in_reasoning,
    "thought": thought,
    "closing-tag": closing_tag,
    "preamble": preamble,
    "long-thinker": long_thinker,
    "hidden-tokens": hidden_tokens,
    "no-usage": no_usage,
    "no-schema": no_schema,
    "no-json-mode": no_json_mode,
    "no-system": no_system,
    "wrapped-error": wrapped_error,
    "low-credit": low_credit,
}

FAULTS = [
    lambda body, answer, usage: error(500, "server_error"),
    lambda body, answer, usage: Reply(200, "<h1>Try again soon</h1>", {"content-type": "text/html"}),
    lambda body, answer, usage: error(200, "upstream_error"),
    lambda body, answer, usage: Reply(200, {"choices": [], "usage": usage}),
    lambda body, answer, usage: content(answer[: len(answer) // 2], finish_reason="length", usage=usage),
    lambda body, answer, usage: completion({"content": None, "refusal": "I decline."}, usage=usage),
    lambda body, answer, usage: content({}, usage=usage),
    lambda body, answer, usage: hang_up(),
]
