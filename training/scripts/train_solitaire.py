"""Train a solitaire player, and compare it with the card counter on the same deals."""

import kc_eval
import kc_training


def main(out: str | None = None, steps: int | None = None, deals: int = 100_000) -> None:
    run = kc_training.train("solitaire", out=out, steps=steps)
    result = kc_eval.evaluate(run, "counter", deals=deals)
    print(f"{run.path} wins {result.share:.2%}; its lead over counter is {result.difference}")


if __name__ == "__main__":
    main()
