"""Where the `gbdsl` command starts."""

import sys


def main() -> None:
    try:
        from gbdsl import cli
    except KeyboardInterrupt:
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
