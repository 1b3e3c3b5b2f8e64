AISLES = {"E": "chilled", "F": "chilled", "G": "frozen"}
WARMEST = {"chilled": 5, "frozen": -18}


def of(product):
    return AISLES.get(product.shelf[0], "ambient")
