"""Train the shipped policy further by self-play at one table size, and measure the gain."""

import kc_eval
import kc_training


def main(out: str | None = None, steps: int = 10_000_000, deals: int = 10_000) -> None:
    overrides = {"rules": {"players": 3}, "ppo.learning_rate": 1e-3, "ppo.entropy": 0.01}
    overrides["ppo.games"] = 4096  # a GPU's batch would leave this budget too few updates
    overrides["snapshots.every"] = 4_000_000  # the recipe's first would come after this budget
    run = kc_training.train("selfplay", out=out, steps=steps, init="ppo", overrides=overrides)
    result = kc_eval.evaluate(run, "ppo", players=3, deals=deals)
    print(f"{run.path} takes {result.share:.1%} from two copies of ppo; an even share is 33.3%")


if __name__ == "__main__":
    main()
