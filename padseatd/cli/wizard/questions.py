"""The questions, the answers so far, and the mapping that they make. No I/O."""

from typing import NamedTuple

from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.node import Description
from padseatd.text import escape_controls

MAX_NAME = 128


class Question(NamedTuple):
    target: str
    request: str
    half: str = "+"
    """This half of a stick is asked for. The other follows only if the stick is made of buttons."""

    @property
    def prompt(self) -> str:
        return f"[{self.target}] {self.request}"


QUESTIONS = (
    Question("south", "Press the bottom face button (A on Xbox, Cross on PlayStation)"),
    Question("east", "Press the right face button"),
    Question("west", "Press the left face button"),
    Question("north", "Press the top face button"),
    Question("left_shoulder", "Press the left shoulder button"),
    Question("right_shoulder", "Press the right shoulder button"),
    Question("select", "Press Select (Back, Share or Minus)"),
    Question("start", "Press Start (Menu, Options or Plus)"),
    Question("guide", "Press Guide (Home, or the logo)"),
    Question("left_stick", "Click the left stick"),
    Question("right_stick", "Click the right stick"),
    *(
        Question(f"dpad_{way}", f"Press {way} on the d-pad")
        for way in ("up", "down", "left", "right")
    ),
    Question("left_x", "Push the left stick right, and let go"),
    Question("left_y", "Push the left stick down, and let go"),
    Question("right_x", "Push the right stick right, and let go"),
    Question("right_y", "Push the right stick down, and let go"),
    Question("left_trigger", "Pull the left trigger all the way, and let go"),
    Question("right_trigger", "Pull the right trigger all the way, and let go"),
)

_SDL_NAME = {target: name for name, target in sdl_mapping.SDL_NAMES.items()}
_OPPOSITE_MASK = {"1": "4", "4": "1", "2": "8", "8": "2"}


class Answer(NamedTuple):
    question: Question
    fields: tuple[str, ...] = ()
    """The answer adds these fields to the mapping. A skipped question adds none."""
    inputs: tuple[str, ...] = ()
    """The answer uses these inputs up. An axis that rests in the middle is two inputs."""


class Questions:
    def __init__(self) -> None:
        self._answers: list[Answer] = []

    @property
    def current(self) -> Question | None:
        if self._answers:
            last, fields, _ = self._answers[-1]
            if len(fields) == 1 and fields[0].startswith("+"):
                side, axis = last.target.split("_")
                way = "left" if axis == "x" else "up"
                return Question(last.target, f"Now push the {side} stick {way}, and let go", "-")
        asked = sum(answer.question.half == "+" for answer in self._answers)
        return QUESTIONS[asked] if asked < len(QUESTIONS) else None

    @property
    def given(self) -> set[str]:
        """The controls that were not skipped."""
        return {answer.question.target for answer in self._answers if answer.fields}

    def answer(self, given: str) -> str | None:
        """Take an input for the current question, or return the control that has it already."""
        question = self.current
        assert question
        answer = _answer(question, given)
        for earlier in self._answers:
            owner = earlier.question.target
            # A pad with no stick may use its d-pad as one too.
            may_share = owner.startswith("dpad_") and _is_stick(question)
            if set(earlier.inputs) & set(answer.inputs) and not may_share:
                return owner
        self._answers.append(answer)
        return None

    def owner_of(self, given: str) -> str | None:
        """The control that this button was given to."""
        return next((own.question.target for own in self._answers if given in own.inputs), None)

    def skip(self) -> None:
        if question := self.current:
            self._answers.append(Answer(question))

    def back(self) -> None:
        del self._answers[-1:]

    def line(self, description: Description) -> str:
        # The format has no way to quote a comma.
        name = escape_controls(" ".join(description.name.replace(",", " ").split()))[:MAX_NAME]
        fields = [field for answer in self._answers for field in answer.fields]
        guid = sdl_mapping.guid_of(description).hex()
        return ",".join([guid, name or "Unnamed pad", *fields, "platform:Linux", ""])


def _is_stick(question: Question) -> bool:
    return question.target.endswith(("_x", "_y"))


def _answer(question: Question, given: str) -> Answer:
    output = _SDL_NAME[question.target]
    if not _is_stick(question):
        return Answer(question, (f"{output}:{given}",), (given,))
    if question.half == "+" and given[0] in "+-":
        axis, inverted = given[1:], "~" * (given[0] == "-")
        return Answer(question, (f"{output}:{axis}{inverted}",), (f"+{axis}", f"-{axis}"))
    if question.half == "+" and given[0] == "h":
        opposite = given[:-1] + _OPPOSITE_MASK[given[-1]]
        fields = (f"+{output}:{given}", f"-{output}:{opposite}")
        return Answer(question, fields, (given, opposite))
    return Answer(question, (f"{question.half}{output}:{given}",), (given,))
