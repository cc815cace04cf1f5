"""The library's front door."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from agent_nod.planning.conductor import Conductor
from agent_nod.planning.listening import Listener
from agent_nod.planning.manner import Manners
from agent_nod.planning.stream import Stream
from agent_nod.scoring.model import NodModel
from agent_nod.text.analysis import SHIPPED, TextModels
from agent_nod_bridge import InputError, Plan
from agent_nod_bridge.messages import VERSION, Listen
from agent_nod_bridge.utterance import Options, Utterance, validate

T = TypeVar("T", bound=Options)


class NodPlanner:
    """Plans an agent's head gestures from what it says.

    `model` is a folder from `agent-nod train`, and `scorer` is "default" or "hmm". `styles` are
    style files or names of presets; the first is the default. `spacy_model` names a pipeline to
    tag with in place of ours, and `key_words` a file that adds to the key lexical entities.
    """

    def __init__(
        self,
        model: str | Path | NodModel | None = None,
        *,
        scorer: str = "default",
        styles: Iterable[str | Path] = (),
        spacy_model: str | None = None,
        key_words: str | Path | None = None,
        text_models: TextModels | None = None,
    ) -> None:
        if not isinstance(model, NodModel):
            model = NodModel.load(SHIPPED / "nods" if model is None else Path(model))
        if scorer not in model.scorers:
            raise InputError(
                f"unknown scorer {scorer!r}; the scorers are: {', '.join(model.scorers)}"
            )
        self.model, self._scorer = model, scorer
        self.styles = Manners([styles] if isinstance(styles, str | Path) else styles)
        self.text_models = text_models or TextModels.load(
            spacy_model, Path(key_words) if key_words else None
        )

    def plan(self, text: str | None = None, **fields: Any) -> Plan:
        """Plan a whole utterance: `text`, `words` or `alignment`, with `rate`, `gain` and so on."""
        utterance = _parse({"text": text, **fields, "final": True}, Utterance)
        require_content(utterance)
        return self.open_stream(utterance).take(utterance)

    def stream(self, **options: Any) -> Stream:
        """Start an utterance that will arrive in chunks."""
        return self.open_stream(_parse(options, Options))

    def listen(self, **options: Any) -> Listener:
        """Start listening to a partner's turn."""
        _parse(options, Options)
        return self.open_listener(validate({"v": VERSION, **options}, Listen))

    def open_stream(self, options: Options) -> Stream:
        scorer = self.model.scorers[options.scorer or self._scorer]
        manner = self.styles.get(options.style)
        conductor = Conductor(self.text_models, self.model, scorer, manner, options)
        return Stream(self.text_models.lexicon, conductor, manner, options)

    def open_listener(self, options: Options) -> Listener:
        manner = self.styles.get(options.style)
        return Listener(self.text_models.lexicon, self.model.durations, manner, options)


def require_content(utterance: Utterance) -> None:
    if utterance.text is None and utterance.words is None and utterance.alignment is None:
        raise InputError("an utterance needs `text`, `words` or `alignment`")


def _parse(fields: dict[str, Any], kind: type[T]) -> T:
    if unknown := fields.keys() - kind.__struct_fields__:
        raise InputError(
            f"unknown field `{min(unknown)}`; there are: {', '.join(kind.__struct_fields__)}"
        )
    return validate(fields, kind)
