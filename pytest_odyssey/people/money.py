"""How people write a sum of money."""


def money(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")
