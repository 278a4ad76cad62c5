"""Learning how prices answer the news, by least squares over the days seen so far."""

import numpy as np

from pytest_odyssey.arena.trading.portfolio import MAX_SHARES
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_ROUNDING = 0.005
_SHRINKAGE = 0.002
"""Keeps the first days' estimates near zero, while there are fewer days than factors."""


def learn(episode: Episode, draw: Draw) -> None:
    today = episode.observation.data
    stocks, factors = list(today["prices"]), list(today["news"])
    news_by_news, news_by_move = _SHRINKAGE * np.eye(len(factors)), np.zeros((len(factors), len(stocks)))
    while not episode.observation.done:
        prices = np.array(list(today["prices"].values()))
        news = np.array([today["news"].get(factor, 0.0) for factor in factors])
        gains = news @ np.linalg.solve(news_by_news, news_by_move) / prices
        best = int(gains.argmax())
        held = today["positions"]
        sold = {stock: held[stock] for stock in stocks if held[stock] and (stock != stocks[best] or gains[best] <= 0)}
        cash = today["cash"] - _ROUNDING + sum(held[stock] * (today["prices"][stock] - _ROUNDING) for stock in sold)
        shares = min(int(cash / (prices[best] + _ROUNDING)), MAX_SHARES) if gains[best] > 0 else 0
        today = episode.call(
            "trade",
            sell=[{"stock": stock, "shares": min(count, MAX_SHARES)} for stock, count in sold.items()],
            buy=[{"stock": stocks[best], "shares": shares}] if shares > 0 else [],
        ).data
        news_by_news += np.outer(news, news)
        news_by_move += np.outer(news, np.array(list(today["prices"].values())) - prices)
