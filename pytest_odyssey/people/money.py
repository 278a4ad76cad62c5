"""Writes a sum of money as a person would."""


def money(amount: float) -> str:
    """Return the amount in dollars, with cents only if it has any: "$1,200", "$12.50"."""
    return f"${amount:,.2f}".removesuffix(".00")
