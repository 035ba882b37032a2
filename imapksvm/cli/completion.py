"""`imapksvm completion`"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))


def run(args: argparse.Namespace) -> int:
    import shtab

    from imapksvm.cli.main import build_parser

    print(shtab.complete(build_parser(), args.shell))
    return 0
