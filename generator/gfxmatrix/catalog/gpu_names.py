"""From what people call a GPU, or a family of them, to gfx names."""

import re
from collections.abc import Mapping
from functools import cached_property

from gfxmatrix.catalog.entries import Processor
from gfxmatrix.model.spelling import listed, nearest

# Words of a marketing name that tell no two products apart.
_FILLER = re.compile(r"\((?:tm|r)\)|[™®]|\b(?:amd|radeon|instinct|graphics|gpu|pro|ai)\b|\brx(?![a-z])|[\s_+-]")
_WILDCARD = re.compile(r"(gfx[0-9]{1,3}x{1,2})(?:-(?:all|dgpu|dcgpu))?|(gfx[0-9a-f]{3,4})-(?:all|dgpu|dcgpu)")


def _product_key(name: str) -> str:
    return _FILLER.sub("", name.lower())


class GpuNames:
    def __init__(self, targets: Mapping[str, Processor]) -> None:
        self._targets = targets

    @cached_property
    def _products(self) -> dict[str, dict[str, None]]:
        products: dict[str, dict[str, None]] = {}
        for target in self._targets.values():
            for product in target.products:
                products.setdefault(_product_key(product), {})[target.name] = None
        return products

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for target in self._targets.values():
            for family in target.families:
                families.setdefault(family.lower(), []).append(target.name)
        return families

    def product(self, name: str) -> list[str]:
        """The targets that a product name may mean: none when it is unknown, several when it is ambiguous."""
        return list(self._products.get(_product_key(name), ()))

    def family(self, name: str) -> list[str]:
        """The members of `rdna3`, `gfx110X` or a TheRock package family such as `gfx110X-all`; else nothing."""
        lowered = name.lower().replace(" ", "")
        if match := _WILDCARD.fullmatch(lowered):
            pattern = re.compile("gfx" + (match[1] or match[2]).removeprefix("gfx").replace("x", "[0-9a-f]"))
            members = (t for t in self._targets.values() if t.families and pattern.fullmatch(t.name))
            return [t.name for t in members if not (t.integrated and lowered.endswith("gpu"))]
        return self._families.get(lowered.replace("_", "."), [])

    def search(self, name: str) -> list[str]:
        """The targets that a whole name means, or else those of every product that has it as a part."""
        processor, key = name.lower().partition(":")[0], _product_key(name)
        if processor in self._targets:
            return [processor]
        starting = [targets for product, targets in self._products.items() if key and product.startswith(key)]
        holding = [targets for product, targets in self._products.items() if key and key in product]
        partial = dict.fromkeys(target for targets in starting or holding for target in targets)
        return self.product(name) or self.family(name) or list(partial)

    def hint(self, name: str) -> str:
        """A question that names what may have been meant, or nothing. The same model number comes first."""
        key, numbers = _product_key(name), re.findall("[0-9]{3,}", name)
        products = [product for target in self._targets.values() for product in target.products]
        longer = [product for product in products if numbers and key in _product_key(product)]
        alike = [known for known in (*self._families, *products) if all(number in known for number in numbers)]
        meant = longer[:5] or [nearest(name, alike) or nearest(name, [*self._targets, *self._families, *products])]
        return f"did you mean {listed(f'`{known}`' for known in dict.fromkeys(meant))}?" if meant[0] else ""
