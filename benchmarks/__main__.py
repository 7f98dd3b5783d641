import importlib
import sys

TIMED = ("matrix", "tokenizers", "dictionary", "reading", "classifier", "lasso", "regressions", "commands")

if __name__ == "__main__":
    print("| job | textspec | peer | its figure | ratio | target |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or TIMED:
        importlib.import_module(f".{name}", __package__).main()
