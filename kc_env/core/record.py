"""A game as JSON: its rules, deck and moves, which replay exactly."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields, replace
from difflib import get_close_matches
from typing import Any

from kc_env.core import files
from kc_env.core.errors import FormatError, KingsCornerError, OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_env.core.position import Rules
from kc_env.core.registry import game_class

FORMAT, VERSION = "kings-corner-record", 1


@dataclass(frozen=True)
class Record:
    """A game, finished or not. `names` says who held each seat, and `seat` whose game it was.

    A game of a match has the `scores` that it began with, by seat, and the match's `target`.
    """

    rules: Rules
    deck: tuple[str, ...]
    moves: tuple[str, ...]
    seed: int | None = None
    names: tuple[str, ...] = ()
    seat: int | None = None
    scores: tuple[int, ...] | None = None
    target: int | None = None

    def __post_init__(self) -> None:
        # Checked here, so that whatever can be saved can be loaded again.
        seats, names = self.rules.seats, tuple(self.names)
        if len(names) not in (0, seats) or not all(isinstance(name, str) for name in names):
            raise OptionError(f"names must hold a string for each seat, and there are {seats}")
        object.__setattr__(self, "names", names)
        if self.seed is not None:
            object.__setattr__(self, "seed", valid_seed(self.seed))
        if self.seat is not None:
            object.__setattr__(self, "seat", whole_number("seat", self.seat, 0, seats - 1))
        if self.scores is not None or self.target is not None:
            if seats == 1:
                raise OptionError(f"the {self.game} game has no scores and no target")
            game = self._deal(seed=0)
            object.__setattr__(self, "scores", game.scores)
            object.__setattr__(self, "target", game.target)

    @property
    def game(self) -> str:
        return self.rules.game

    def replay(self, moves: int | None = None) -> Any:
        """The game after its first `moves` moves; by default, after all of them."""
        if moves is not None:
            whole_number("moves", moves, 0, len(self.moves))
        game = self._deal(deck=self.deck)
        if self.seed is not None and self._deal(seed=self.seed).deck == game.deck:
            game.seed = self.seed  # after an edit to either, the deck is what was played
        for number, move in enumerate(self.moves[:moves], start=1):
            try:
                game.play(move)
            except KingsCornerError as error:
                raise type(error)(f"move {number}, {brief(move)}: {error}") from None
        return game

    def _deal(self, **deal: Any) -> Any:
        if self.scores is not None or self.target is not None:
            deal |= {"scores": self.scores, "target": self.target}
        return game_class(self.game)(**asdict(self.rules), **deal)

    def to_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        document = {key: list(v) if isinstance(v, tuple) else v for key, v in values.items()}
        document["rules"] = self.rules.to_dict()
        if self.target is None:
            del document["scores"], document["target"]
        return {"format": FORMAT, "version": VERSION, "game": self.game} | document

    @classmethod
    def from_dict(cls, document: Any, name: str = "the record") -> Record:
        """A record that has been replayed to check it, with cards and moves in plain notation."""
        document = _in_lower_case(document, values_of=("format", "game"))
        files.check_format(document, name, FORMAT, VERSION)
        try:
            options = _field(document, "rules", dict, required=False)
            options = _in_lower_case(options, values_of=None)
            rules = game_class(_field(document, "game", str))._rules.from_options(options)
            _refuse_mistyped_keys(document, rules)
            written = cls(
                rules,
                _field(document, "deck", list | tuple | str),
                tuple(_field(document, "moves", list | tuple)),
                document.get("seed"),
                _field(document, "names", list | tuple, required=False) or (),
                document.get("seat"),
                document.get("scores"),
                document.get("target"),
            )
            game = written.replay()
        except KingsCornerError as error:
            raise FormatError(f"{name}: {error}") from None
        plain: Record = game.record()
        return replace(plain, names=written.names, seat=written.seat)

    def to_json(self) -> str:
        lines = (f'  "{key}": {json.dumps(value)}' for key, value in self.to_dict().items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def from_json(cls, text: str, name: str = "the record") -> Record:
        if not isinstance(text, str):
            raise FormatError(f"{name} must be text, not {brief(text)}")
        if len(text) > files.MAX_TEXT_BYTES:
            raise FormatError(f"{name} is too large: the limit is {files.MAX_TEXT_BYTES:,} bytes")
        return cls.from_dict(files.parse_json(text.lstrip("\ufeff"), name), name)

    def save(self, path: files.PathLike) -> None:
        files.write_whole(path, self.to_json())

    @classmethod
    def load(cls, path: files.PathLike) -> Record:
        return cls.from_json(files.read_text(path), str(path))


def _in_lower_case(document: Any, values_of: tuple[str, ...] | None) -> Any:
    """A JSON object with its keys in lower case, and the text under these keys, or under all."""
    if not isinstance(document, dict):
        return document
    lowered = {}
    for key, value in document.items():
        lower = str(key).lower()
        is_keyword = isinstance(value, str) and (values_of is None or lower in values_of)
        is_repeat = lower != key and (lower in document or lower in lowered)
        lowered[key if is_repeat else lower] = value.lower() if is_keyword else value
    return lowered


def _refuse_mistyped_keys(document: dict[str, Any], rules: Rules) -> None:
    """Users may add keys of their own, but ignoring one of these would replay another game."""
    kinds = {"rules": dict, "scores": list, "target": int, "seat": int}
    missing, names = [key for key in kinds if key not in document], rules.option_names()
    for key, value in document.items():
        if key in kinds or (key == "score" and "target" not in document):  # a note of the result
            continue
        alike = get_close_matches(str(key)[:20], missing, n=1, cutoff=0.8)
        if isinstance(value, dict) and "rules" in missing and value and value.keys() <= set(names):
            alike = ["rules"]
        if alike and isinstance(value, kinds[alike[0]]):
            raise FormatError(f"there is no key {brief(key)}: did you mean {alike[0]}?")
        if key in rules.options() and isinstance(value, int | str):
            given = value.lower() if isinstance(value, str) else value
            if given in rules.options()[key].codes and given != getattr(rules, key):
                raise FormatError(f'{key} is a rule, so it belongs inside "rules"')


def _field(document: dict[str, Any], key: str, kind: Any, required: bool = True) -> Any:
    value = document.get(key)
    if value is None and required:
        raise FormatError(f"{key} is missing")
    if value is not None and not isinstance(value, kind):
        raise FormatError(f"{key} cannot be {brief(value)}")
    return value
