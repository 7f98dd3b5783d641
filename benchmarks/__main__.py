import importlib
import pkgutil
import sys

from . import __path__ as folder

every = [module.name for module in pkgutil.iter_modules(folder) if not module.name.startswith("_")]
print("| job | textspec | peer | its figure | ratio | target |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or every:
    module = importlib.import_module(f".{name}", __package__)
    if hasattr(module, "main"):
        module.main()
