"""One logged record as a Run: a list of proposals, or a conversation and its envelope."""

from collections.abc import Iterator, Mapping
from typing import Any

from logcheck.inputs.runs.messages import Conversation, as_list
from logcheck.inputs.runs.model import Conventions, Run, lookup, texts_in

CUT_SHORT = ("length", "max_tokens", "model_context_window_exceeded", "pause_turn")
BROKE = ("failed", "error", "crashed", "timeout", "cancelled", "incomplete", "in_progress")
PROSE = ("summary", "response", "output", "answer", "final", "final_answer")
OFFERS = ("tools", "functions")
# Calls logged under these names are not read, so such a run must not look as if it made none.
STRAY_CALLS = ("tool_calls", "calls", "actions", "steps")


def is_message(value: object) -> bool:
    return isinstance(value, dict) and "role" in value and "content" in value


def read_run(file: str, line: int, record: object, conventions: Conventions) -> Run:
    if isinstance(record, list):
        record = {"messages": record}
    if not isinstance(record, dict):
        return Run(file, line, readable=False, gap="it is not a JSON object")
    run = Run(file, line, record)
    request, response = _part(record, "request"), _part(record, "response")
    for part in (record, response):
        _note_crash(run, part)

    conversation = Conversation(run, conventions)
    if isinstance(record.get("proposals"), list):
        _read_proposals(conversation, record)
    elif messages := [*_sent(request), *_received(response)]:
        conversation.read(messages)
    elif not run.gap:
        run.readable, run.gap = False, "it has no list of `proposals` or `messages`"
    for name in STRAY_CALLS:
        if isinstance(record.get(name), list) and record[name]:
            run.note_gap(f"calls listed under `{name}` are not read")

    tools = [tool for key in OFFERS for tool in as_list(request.get(key, record.get(key)))]
    run.offered = [name for tool in tools for name in _tool_names(run, tool)]
    _answer_from_tool(run, conventions)
    return run


def _part(record: dict[str, Any], name: str) -> dict[str, Any]:
    """A request and its response are logged each under its own key, or merged."""
    part = record.get(name)
    return part if isinstance(part, dict) else record


def _sent(request: Mapping[str, Any]) -> list[Any]:
    messages = request.get("messages", request.get("input"))
    return messages if isinstance(messages, list) else []


def _received(response: Mapping[str, Any]) -> Iterator[Any]:
    for choice in as_list(response.get("choices")):
        yield choice.get("message") if isinstance(choice, dict) else choice
    if isinstance(response.get("output"), list):
        yield from response["output"]
    if response.get("role") == "assistant" and "stop_reason" in response:
        yield response


def _note_crash(run: Run, part: Mapping[str, Any]) -> None:
    choices = [choice for choice in as_list(part.get("choices")) if isinstance(choice, dict)]
    stops = [part.get("stop_reason"), *(each.get("finish_reason") for each in [part, *choices])]
    if any(map(part.get, ("error", "parse_error", "exception", "crashed"))):
        run.note_gap("the run crashed")
    elif part.get("status") in BROKE or any(stop in CUT_SHORT for stop in stops):
        run.note_gap("the run was cut short")


def _read_proposals(conversation: Conversation, record: Mapping[str, Any]) -> None:
    run = conversation.run
    for proposal in record["proposals"]:
        conversation.add_call(proposal)
    for name in PROSE:
        if record.get(name) is not None:
            run.said.append("\n".join(texts_in(record[name])))
    run.answer = run.said[-1] if run.said else None
    if any(isinstance(each, dict) and each.get("role") == "assistant" for each in _sent(record)):
        run.note_gap("it has both `proposals` and `messages`, and only the first are read")


def _tool_names(run: Run, tool: object) -> list[str]:
    if isinstance(tool, dict):
        if "tools" in tool:  # A namespace.
            return [name for each in as_list(tool["tools"]) for name in _tool_names(run, each)]
        paths = ("function.name", "custom.name", "name", "type")  # A built-in tool has only a type.
        tool = next(filter(None, (lookup(tool, path) for path in paths)), None)
    if isinstance(tool, str) and tool not in ("function", "custom"):
        return [tool]
    run.note_gap("an entry of `tools` has no name")
    return []


def _answer_from_tool(run: Run, conventions: Conventions) -> None:
    """Some agents answer by calling a tool, such as `finish`."""
    for call in run.calls:
        if call.tool in conventions.answer_tools and call.args and call.allowed is not False:
            run.said.append("\n".join(texts_in(call.args)))
            if call is run.calls[-1] and not run.answer:
                run.answer = run.said[-1]
