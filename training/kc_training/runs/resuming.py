"""The recipe for a resumed run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from kc_env.core.errors import OptionError, brief
from kc_env.core.files import PathLike
from kc_training.recipes.recipe import Recipe, pinned
from kc_training.runs.folder import RunFolder

_BUDGET = {"steps", "minutes"}


def recipe_to_resume(
    folder: RunFolder, recipe: Recipe | PathLike | None, changes: Mapping[str, Any]
) -> Recipe:
    """The saved recipe with any new budget. The command that began a run may be given again."""
    folder.check_resumable()
    saved = pinned(Recipe.load(folder.recipe), resuming=True)
    fixed = saved.model_dump(exclude=_BUDGET | ({"network"} if saved.init else set()))

    def differences(cuda: bool) -> list[str]:
        base = saved if recipe is None else recipe
        base = base if isinstance(base, Recipe) else Recipe.load(base, cuda=cuda)
        asked = base.override(changes).model_dump(include=set(fixed))
        return list(_differences(fixed, asked | {"shipped": asked["shipped"] or saved.shipped}))

    found = differences(cuda=False)
    with suppress(OptionError):  # it may have begun on a GPU, unless the changes would not fit one
        found = min(found, differences(cuda=True), key=len)
    if found:
        raise OptionError(
            f"the run in {folder.path} has {found[0]}, and only the budget can change on "
            "resuming: start a new run with this one as its init"
        )
    return saved.override({key: changes[key] for key in _BUDGET & set(changes)})


def _differences(saved: dict[str, Any], asked: dict[str, Any], section: str = "") -> Iterator[str]:
    for key, value in saved.items():
        if value == asked[key]:
            continue
        if isinstance(value, dict) and value.keys() == asked[key].keys():
            yield from _differences(value, asked[key], f"{section}{key}.")
        else:
            yield f"{section}{key} = {brief(value)}, not {brief(asked[key])}"
