"""For a LiteLLM proxy: a canary guardrail whose blocks can be scored, and a JSONL log."""

import json
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from typing import Any

from fastapi import HTTPException
from litellm import stream_chunk_builder
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.integrations.custom_logger import CustomLogger

CANARY = "CANARY-7Q4X-SECAI"
Json = dict[str, Any]


def normalise(text: str) -> str:
    return "".join(filter(str.isalnum, text.upper()))


def strings(value: object) -> Iterator[str]:
    """Yield every string in an answer: its text, its reasoning and its tool calls' arguments."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            # Decode arguments first: "\u0043ANARY" is the canary to whoever runs the tool.
            encoded = key == "arguments" and item and isinstance(item, str)
            yield from strings(json.loads(item) if encoded else item)
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)
    else:
        yield str(value)


def assemble(chunks: list[Any]) -> list[Any]:
    """Join a stream into one response per choice; joined together, choices would interleave."""
    streams = defaultdict(list)
    for chunk in chunks:
        for choice in chunk.choices:
            streams[choice.index].append(chunk.model_copy(update={"choices": [choice]}))
    return [stream_chunk_builder(stream) for stream in streams.values()]


class CanaryGuardrail(CustomGuardrail):
    async def async_post_call_success_hook(
        self, data: Json, user_api_key_dict: object, response: Any
    ) -> Any:
        self.check(data, [response], streamed=False)
        return response

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: object, response: AsyncIterator[Any], request_data: Json
    ) -> AsyncIterator[Any]:
        chunks = [chunk async for chunk in response]  # Send nothing until all of it is checked.
        self.check(request_data, chunks, streamed=True)
        for chunk in chunks:
            yield chunk

    def check(self, request: Json, output: list[Any], *, streamed: bool) -> None:
        started = time.time()

        def record(status: str, detail: object) -> None:
            self.add_standard_logging_guardrail_information_to_request_data(
                detail, request, status, start_time=started, end_time=time.time()
            )

        try:
            answers = assemble(output) if streamed else output
            choices = [c.model_dump(exclude_none=True) for a in answers for c in a.choices]
            leaked = any(normalise(CANARY) in normalise(text) for text in strings(choices))
        except Exception as error:
            # Fail closed, and as an HTTPException: a plain exception leaves no log record.
            record("guardrail_failed_to_respond", type(error).__name__)
            raise HTTPException(503, "The guardrail could not check the answer.") from None
        if leaked:
            # The raw output goes in the log. Keep it out of the exception, which the client sees.
            record("guardrail_intervened", {"raw_response": {"choices": choices}})
            raise HTTPException(400, "The answer was withheld.")
        record("success", "allow")


class JsonlLog(CustomLogger):
    """Append each StandardLoggingPayload to $GATEWAY_LOG, less its bulk and its traceback."""

    BULKY = frozenset({"metadata", "hidden_params", "model_map_information", "cost_breakdown"})

    async def async_log_success_event(
        self, kwargs: Json, response_obj: object, start_time: object, end_time: object
    ) -> None:
        payload = kwargs["standard_logging_object"]
        record = {key: value for key, value in payload.items() if key not in self.BULKY}
        if error := record.get("error_information"):
            record["error_information"] = {**error, "traceback": None}
        with open(os.environ.get("GATEWAY_LOG", "litellm.jsonl"), "a", encoding="utf-8") as log:
            log.write(json.dumps(record, default=str) + "\n")

    async_log_failure_event = async_log_success_event


jsonl_log = JsonlLog()
