"""Train against the heuristic with the `quick` recipe, and evaluate the result."""

import kc_eval
import kc_training


def main(out: str | None = None, steps: int = 3_000_000, deals: int = 10_000) -> None:
    run = kc_training.train("quick", out=out, steps=steps)
    result = kc_eval.evaluate(run, "heuristic", deals=deals)
    print(f"{run.path} takes {result.share:.1%} from the heuristic")


if __name__ == "__main__":
    main()
