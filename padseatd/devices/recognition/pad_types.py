"""Which well-known pad a node is, which tells what is printed on it."""

from padseatd.devices.node import Node
from padseatd.devices.tables import has_ids

_BY_IDS = {
    "dualsense": ["054c:0ce6", "054c:0df2"],
    "dualshock4": ["054c:05c4", "054c:09cc", "054c:0ba0"],
    "dualshock3": ["054c:0268"],
    "switch-pro": ["057e:2009"],
    "xboxone": ["045e:02[d-f]?", "045e:0b??"],
    "xbox360": ["045e:028[ef]", "045e:0291", "045e:02a?", "045e:0719"],
}
_BY_DRIVER = {"xpad": "xbox360", "xpadneo": "xboxone", "xone-gip-gamepad": "xboxone"}


def pad_type_of(node: Node) -> str:
    if node.driver == "xpadneo":  # It poses as an Xbox 360 pad.
        return _BY_DRIVER[node.driver]
    by_ids = (name for name, ids in _BY_IDS.items() if has_ids(node.description, ids))
    return next(by_ids, _BY_DRIVER.get(node.driver, "generic"))
