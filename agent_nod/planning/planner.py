"""The library's front door."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from agent_nod.planning import constants as c
from agent_nod.planning.compiled_style import StyleCatalogue
from agent_nod.planning.cues.partner import PartnerCues
from agent_nod.planning.listener import Listener
from agent_nod.planning.scheduler import GestureScheduler
from agent_nod.planning.selector import Memory
from agent_nod.planning.session import LocalSession
from agent_nod.planning.stream import Stream, require_content
from agent_nod.planning.style import DEFAULT_NODS
from agent_nod.scoring.model import NodModel
from agent_nod.text.analysis import SHIPPED, TextModels
from agent_nod_bridge import InputError, Plan
from agent_nod_bridge.messages import VERSION, AgentEvent, Listen
from agent_nod_bridge.protocol.utterance import Options, Utterance, validate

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
        self.model, self._scorer = model, model.scorer(scorer)
        styles = [styles] if isinstance(styles, str | Path) else styles
        self.styles = StyleCatalogue(styles, model.durations)
        self.text_models = text_models or TextModels.load(
            spacy_model, Path(key_words) if key_words else None
        )

    def plan(self, text: str | None = None, **fields: Any) -> Plan:
        """Plan a whole utterance: `text`, `audio`, `words` or `alignment`, and any options."""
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

    def session(
        self, agent: str = "default", on_event: Callable[[AgentEvent], object] | None = None
    ) -> LocalSession:
        """Start an agent in this process, with the methods of a `Client`."""
        return LocalSession(self, agent, on_event)

    def warm_up(self) -> None:
        """Load what is otherwise loaded at first use, so that no request has to wait for it."""
        self.text_models.warm_up()
        self.plan("Yes, Zorblat.", audio=bytes(32_000), sample_rate=16_000, fps=30)

    def open_stream(self, options: Options, memory: Memory | None = None) -> Stream:
        scorer = self.model.scorer(options.scorer) if options.scorer else self._scorer
        style = self.styles.get(options.style)
        return Stream(self.text_models, scorer, style, options, memory or Memory(options.seed or 0))

    def open_listener(self, options: Options) -> Listener:
        style = self.styles.get(options.style)
        usual = DEFAULT_NODS.per_minute
        per_minute = c.LISTENING_PER_MINUTE * style.rate(usual) / usual
        scheduler = GestureScheduler(per_minute, style.shapes, options, Memory())
        cues = PartnerCues(self.text_models.lexicon_for(options.language))
        return Listener(cues, scheduler, options)


def _parse(fields: dict[str, Any], kind: type[T]) -> T:
    if unknown := fields.keys() - kind.__struct_fields__:
        raise InputError(
            f"unknown field `{min(unknown)}`; there are: {', '.join(kind.__struct_fields__)}"
        )
    return validate(fields, kind)
