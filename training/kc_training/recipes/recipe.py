"""Recipes: everything that defines a training run, as validated TOML."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from difflib import get_close_matches
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from kc_agents.loading.names import NETWORKS
from kc_agents.policy.features.versions import FIRST, FOR_MATCHES, FeatureSet, feature_set
from kc_agents.policy.network import Shape
from kc_agents.policy.sizes import Size, Sizes
from kc_env.catalog import GAMES, spec
from kc_env.core import files
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import one_of
from kc_env.core.rules import Rules
from kc_env.cross.totals import valid_target
from kc_training.recipes.documents import check_limits, read_document

SELF, SNAPSHOTS, BEST = "self", "snapshots", "best"
SINGLE_GAMES = "0"  # in the place of a match's target
_MAX_ROLLOUT = 4_194_304  # at about 4 kB a step
_MAX_RULE_SETS = 4096
_RULES = [name for game in GAMES.values() for name in game.rules.option_names()]
# Other common names for some keys, mostly Stable-Baselines3's.
_OTHER_NAMES = {
    "lr": "learning_rate",
    "n_envs": "games",
    "n_steps": "rollout",
    "n_epochs": "epochs",
    "ent_coef": "entropy",
    "vf_coef": "value",
    "clip_range": "clip",
    "total_timesteps": "steps",
    "gpu": "cuda",
}
UNSUPPORTED = {
    "gamma": "returns are not discounted, since the only reward is the game's result",
    "batch_size": "a minibatch is one step of every game, so ppo.games sets its size",
    "max_grad_norm": "gradients are always clipped to a norm of 1",
    "normalize_advantage": "advantages are always normalised",
    "clip_range_vf": "the critic's loss is a cross-entropy, and is not clipped",
    "target_kl": "updates are never cut short: lower the learning rate instead",
    "net_arch": "network.width, network.depth and network.move_width set the shape",
}
"""Stable-Baselines3's settings that this learner lacks, and why."""

Weight = Annotated[float, Field(ge=0, le=1e9)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Steps = Annotated[int, Field(ge=1, le=10**15)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, values: Any) -> Any:
        for key, value in values.items() if isinstance(values, dict) else ():
            if key in UNSUPPORTED:
                raise ValueError(f"{key} cannot be set: {UNSUPPORTED[key]}")
            if key not in cls.model_fields:
                raise ValueError(f"there is no key {brief(key)}; {_nearest(key, cls)}")
            if isinstance(value, bool):  # pydantic would read it as 0 or 1
                raise ValueError(f"{key} cannot be true or false")
        return values


class NetworkSection(Section):
    width: int = Field(default=128, ge=8, le=2048)
    depth: int = Field(default=2, ge=0, le=16)
    move_width: int = Field(default=64, ge=8, le=1024)
    features: str = FIRST
    init_shape: Literal["keep", "grow"] = "keep"
    """Whether `init` keeps its own shape, or is grown to this one."""

    @property
    def shape(self) -> Shape:
        return Shape(self.width, self.depth, self.move_width)


class PpoSection(Section):
    games: int = Field(default=1024, ge=2, le=262_144)
    rollout: int = Field(default=16, ge=1, le=1024)
    epochs: int = Field(default=1, ge=1, le=100)
    learning_rate: float = Field(default=4e-3, gt=0, le=1)
    warmup: int = Field(default=60, ge=0)
    critic_warmup: int = Field(default=200, ge=0)
    weight_decay: Fraction = 0.0
    gae_lambda: Fraction = 0.92
    clip: Fraction = 0.2
    entropy: Fraction = 0.04
    final_entropy: Fraction = 0.005
    value: Weight = 1.0
    precision: Literal["float32", "mixed"] = "float32"

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.games * self.rollout > _MAX_ROLLOUT:
            raise ValueError(f"games × rollout is over the limit of {_MAX_ROLLOUT:,} steps")
        return self


class WarmStartSection(Section):
    share: float = Field(default=0.0, ge=0, lt=1)
    """The part of the budget that goes to value iteration before PPO, in the solitaire."""
    minibatch: int = Field(default=256, ge=1, le=262_144)
    epochs: int = Field(default=2, ge=1, le=100)
    learning_rate: float = Field(default=3e-3, gt=0, le=1)
    temperature: float = Field(default=0.02, ge=1e-6, le=1)


class SnapshotSection(Section):
    every: Steps = 2_000_000
    keep: int = Field(default=3, ge=1, le=32)


class EvaluationSection(Section):
    every: Steps = 2_000_000
    deals: int = Field(default=1000, ge=2, le=10_000_000)
    opponents: list[str] = Field(default=["heuristic"], min_length=1, max_length=16)
    """The last of these chooses the best weights."""
    exploitability_limit: int = Field(default=150_000, ge=0)
    """The most deals that a game may have for its exploitability to be measured."""

    @field_validator("opponents", mode="before")
    @classmethod
    def _one_name_is_a_list_of_one(cls, opponents: Any) -> Any:
        return [opponents] if isinstance(opponents, str) else opponents


class Recipe(Section):
    """A training run. The fields are the keys of a recipe file; docs/training.md explains each."""

    version: Literal[1] = 1
    game: Literal["cross", "solitaire"] = "cross"
    seed: int = Field(default=0, ge=0, lt=2**63)
    steps: Steps | None = None
    minutes: float | None = Field(default=None, gt=0, le=1e7)
    init: str | None = None
    shipped: str | None = None
    """The shipped network that `ppo` and the levels stand for. By default it is the newest."""
    checkpoint_seconds: Weight = 60
    network: NetworkSection = NetworkSection()
    ppo: PpoSection = PpoSection()
    warm_start: WarmStartSection = WarmStartSection()
    opponents: dict[str, Weight] = Field(default={SELF: 1.0}, max_length=32)
    rules: dict[str, dict[str, Weight]] = {}
    match: dict[str, Weight] = {SINGLE_GAMES: 1.0}
    """A weight for each target score."""
    snapshots: SnapshotSection = SnapshotSection()
    evaluation: EvaluationSection = EvaluationSection()

    @field_validator("rules", mode="before")
    @classmethod
    def _one_value_is_a_mix_of_one(cls, rules: Any) -> Any:
        if not isinstance(rules, dict):
            return rules
        return {rule: _as_mix(mix) for rule, mix in rules.items()}

    @field_validator("match", mode="before")
    @classmethod
    def _one_target_is_a_mix_of_one(cls, match: Any) -> Any:
        return _as_mix(match)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.steps is None) == (self.minutes is None):
            raise ValueError("give a budget in steps or in minutes, and not both")
        for name, mix in {"opponents": self.opponents, "match": self.match, **self.rules}.items():
            if not any(mix.values()):
                raise ValueError(f"{name} needs at least one weight above 0")
        self._check_rules()
        for target in self.match.keys() - {SINGLE_GAMES}:
            valid_target(rule_value(target))
            if self.game == "solitaire":
                raise ValueError("the solitaire has no matches")
        feature_set(self.game, self.network.features)
        if self.shipped is not None:
            one_of("shipped", self.shipped, NETWORKS[self.game])
        if self.game == "solitaire" and set(self.opponents) != {SELF}:
            raise ValueError("the solitaire has no opponents")
        if self.game != "solitaire" and self.warm_start.share:
            raise ValueError("only the solitaire has a warm start")
        return self

    def _check_rules(self) -> None:
        if (count := prod(map(len, self.rules.values()))) > _MAX_RULE_SETS:
            raise ValueError(
                f"rules has {count:,} combinations, and the limit is {_MAX_RULE_SETS:,}"
            )
        list(rule_mix(self))  # whether a deck is large enough depends on several rules together
        kind = spec(self.game).rules
        for rule, mix in self.rules.items():
            for value in map(rule_value, mix):  # those with a weight of 0 too
                if rule == "size":
                    one_of(rule, value, kind.sizes)
                else:
                    kind.options()[rule].checked(rule, value)

    @classmethod
    def load(cls, recipe: files.PathLike, *, cuda: bool = False) -> Self:
        """A built-in recipe by its name, or a recipe file. `cuda` applies its `[cuda]` table."""
        document = read_document(recipe, KEYS)
        if "sweep" in document:
            raise OptionError(f"{recipe} has a [sweep] table: run it with kc sweep")
        changes = document.pop("cuda", {})
        plain = cls.validated(document, f"{recipe}: ")
        if not isinstance(changes, dict):
            raise OptionError(f"{recipe}: cuda must be a table, not {brief(changes)}")
        try:  # even without a GPU, so that a mistake shows before the recipe is run on one
            on_cuda = plain.override(_dotted(changes))
        except OptionError as error:
            raise OptionError(f"{recipe}: in [cuda], {error}") from None
        return on_cuda if cuda else plain

    def override(self, values: Mapping[str, Any]) -> Self:
        """A copy with some values changed. Keys are dotted, as in `{"ppo.games": 256}`."""
        document = self.model_dump()
        if "steps" in values or "minutes" in values:
            document |= {"steps": None, "minutes": None}
        for key, value in values.items():
            check_limits(value, f"the value of {brief(key)}")
            # An opponent's name may be a path, with dots of its own.
            *sections, last = key.split(".", 1 if key.startswith("opponents.") else 2)
            if sections[:1] == ["cuda"]:
                raise OptionError(f"{key}: an override holds on every device, so leave out cuda")
            table = document
            for section in sections:
                table = table.setdefault(section, {})
                if not isinstance(table, dict):
                    raise OptionError(f"{key}: {section} is a value, not a section")
            table[last] = deepcopy(value)  # a later key may write into it
        return self.validated(document, "")

    def to_toml(self) -> str:
        return tomlkit.dumps(self.model_dump(exclude_none=True))

    @classmethod
    def validated(cls, document: dict[str, Any], source: str) -> Self:
        try:
            return cls.model_validate(document)
        except ValidationError as errors:
            error = errors.errors()[0]
        where = ".".join(map(str, error["loc"]))
        if error["type"] == "value_error":
            cause = str(error["ctx"]["error"])
        elif error["type"] in ("model_type", "dict_type"):
            cause = f"must be a table of keys and values, not {brief(error['input'])}"
        else:
            cause = f"{error['msg'].replace('Input should', 'must')}, not {brief(error['input'])}"
        raise OptionError(f"{source}{where}{': ' * bool(where)}{cause}")


_SECTIONS: list[type[Section]] = [
    type(f.default) for f in Recipe.model_fields.values() if isinstance(f.default, Section)
]
KEYS = {
    *Recipe.model_fields,
    *(key for section in _SECTIONS for key in section.model_fields),
    *_RULES,
    *_OTHER_NAMES,
    *UNSUPPORTED,
}
"""Every name of a setting."""


def pinned(recipe: Recipe, *, resuming: bool = False) -> Recipe:
    """The recipe with `shipped` filled in, so that a later release uses the same network.

    A saved recipe that lacks it is from a release with only the first network.
    """
    default = NETWORKS[recipe.game][0 if resuming else -1]
    return recipe.override({"shipped": recipe.shipped or default})


def rule_mix(recipe: Recipe) -> Iterator[tuple[Rules, float]]:
    """Every combination of the recipe's rules that has any weight."""
    for values in product(*(mix.items() for mix in recipe.rules.values())):
        options = dict(zip(recipe.rules, (rule_value(value) for value, _ in values), strict=True))
        if weight := prod(weight for _, weight in values):
            yield spec(recipe.game).make_rules(options), weight


def sizes_of(recipe: Recipe) -> Sizes:
    """The sizes of game that a run of this recipe learns."""
    return tuple(sorted({Size.of(rules) for rules, _ in rule_mix(recipe)}))


def has_matches(recipe: Recipe) -> bool:
    return any(weight for target, weight in recipe.match.items() if target != SINGLE_GAMES)


def features_for(recipe: Recipe) -> FeatureSet:
    """Those of `network.features`, unless they could not see a rule that the recipe plays by."""
    plays = (rules.to_dict().get("plays") for rules, _ in rule_mix(recipe))
    needs_more = has_matches(recipe) or "forced" in plays
    features = feature_set(recipe.game, recipe.network.features)
    is_blind = needs_more and not features.sees_scores
    return feature_set(recipe.game, FOR_MATCHES) if is_blind else features


def rule_value(text: str) -> str | int:
    """TOML keys are text, but a number of players is a number."""
    return int(text) if text.isdecimal() and len(text) < 10 else text


def _dotted(table: dict[str, Any]) -> dict[str, Any]:
    """A table's values by their dotted keys, one section deep."""
    values: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            values |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            values[name] = value
    return values


def _as_mix(given: Any) -> dict[str, Any]:
    """Weights by value, from one value, a list of equally weighted ones, or the weights."""
    if isinstance(given, dict):
        return {str(value): weight for value, weight in given.items()}
    return dict.fromkeys(map(str, given if isinstance(given, list) else [given]), 1.0)


def _nearest(key: object, section: type[Section]) -> str:
    """Suggest the key that is most like an unknown one, from any section."""
    own = {name: name for name in section.model_fields}
    elsewhere = {"cuda": "the table [cuda]"} | {rule: f"rules.{rule}" for rule in _RULES}
    for name, field in Recipe.model_fields.items():
        elsewhere[name] = f"{name}, at the top of the file"
        if isinstance(field.default, Section):
            for inner in type(field.default).model_fields:
                elsewhere.setdefault(inner, f"{name}.{inner}")  # ppo's before the warm start's
    valid = elsewhere | own
    word = str(key).lower()
    if alike := get_close_matches(_OTHER_NAMES.get(word, word), valid, n=1):
        return f"did you mean {valid[alike[0]]}?"
    return f"the keys here are {', '.join(own)}"
