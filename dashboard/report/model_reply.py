"""What a user is shown of a language model's reply: the answer alone, and whether it is whole."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.text import N_, _

LONGEST_REPLY = 6_000
LONGEST_THOUGHT = 60_000
LONGEST_REFUSAL = 300
OPENINGS = ("<think>", "<thinking>")
END_OF_THOUGHT = re.compile(r"</think(?:ing)?>")
WHOLE = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")  # As different servers say it.
CUT_OFF = {
    "length": N_("This reply is incomplete: the model reached its limit of length."),
    "content_filter": N_("This reply is incomplete: the service's content filter stopped it."),
}
FILTERED = N_("The content filter at {host} blocked the reply.")


class Reply(NamedTuple):
    text: str
    warning: str = ""  # Why it is incomplete.


@dataclass
class Received:
    """All that a server has streamed so far. `key` is the one that it was sent."""

    key: str
    content: str = ""
    refusal: str = ""
    thought_apart: bool = False  # Some servers send thoughts in a field of their own.
    finish: str | None = None

    def add(self, chunk: Any) -> None:
        for choice in chunk.choices or ():
            self.finish = choice.finish_reason or self.finish
            if delta := choice.delta:  # Azure's reports from its filter have none.
                self.content += delta.content or ""
                self.refusal += delta.refusal or ""
                self.thought_apart |= any(getattr(delta, name, None) for name in ("reasoning", "reasoning_content"))

    @property
    def answer(self) -> str:
        """What follows any thoughts. Where the server's template opens them, only their end is marked."""
        text = END_OF_THOUGHT.split(self.content, maxsplit=1)[-1].lstrip()
        return "" if text.startswith(OPENINGS) else self._without_key(text)

    @property
    def enough(self) -> bool:
        """Whether to stop reading. Until thoughts have ended, a long text may yet turn out to be one."""
        if END_OF_THOUGHT.search(self.content):
            return len(self.answer) > LONGEST_REPLY
        return len(self.content) > LONGEST_THOUGHT

    def so_far(self) -> Reply:
        """The answer, less an end that may be the start of a thought or of the key."""
        text = self.answer
        if any(opening.startswith(text) for opening in OPENINGS):
            return Reply("")
        if is_secret(self.key):
            starts = (self.key[:length] for length in range(len(self.key), 0, -1))
            text = text.removesuffix(next(filter(text.endswith, starts), ""))
        return Reply(text[:LONGEST_REPLY])

    def at_end(self, host: str) -> Reply:
        """The reply once no more will come. Without an answer, an `InputError` says why there is none."""
        text = self.answer.rstrip()
        if self.refusal:
            reason = self._without_key(self.refusal)[:LONGEST_REFUSAL]
            raise InputError(_("The language model at {host} declined to answer: {reason}", host=host, reason=reason))
        if not text and self.finish == "content_filter":
            raise InputError(_(FILTERED, host=host))
        if not text and (self.thought_apart or self.content.strip()):
            raise InputError(_("The language model at {host} stopped while thinking, before any answer.", host=host))
        if not text:
            raise InputError(_("The language model at {host} sent no text.", host=host))
        if len(text) > LONGEST_REPLY:
            return Reply(f"{text[:LONGEST_REPLY]}…", _("This reply is incomplete: it was too long to show."))
        if self.finish in WHOLE:
            return Reply(text)
        unexplained = N_("This reply may be incomplete: the model did not say that it had finished.")
        return Reply(f"{text}…", _(CUT_OFF.get(self.finish or "", unexplained)))

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, _("(key withheld)")) if is_secret(self.key) else text


def is_secret(key: str) -> bool:
    """Local servers take any dummy, such as "x" or "none", which ordinary words and figures may hold."""
    return len(key) >= 12 or (len(key) >= 6 and any(map(str.isdigit, key)))
