"""Plays Trading from observations alone, by estimating how prices answer the news.

Each day gives one example: the factors' changes in the news, and the moves in price that followed. The learner fits the
hidden weights to all examples so far by ridge regression, predicts the coming night's moves, and puts all that it has
into the stock with the best predicted return.

With the days' news as the rows of X and the moves as the rows of Y, the weights W solve (X'X + ridge * I) W = X'Y. Both
sides are sums over the days, so the learner keeps just these two matrices.
"""

import numpy as np

from pytest_odyssey.arena.trading.portfolio import MAX_SHARES
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.plain_data import Json

_ROUNDING_ERROR = 0.005
"""Observations show money to two decimals, so a price or the cash may be off by this much."""
_RIDGE = 0.002
"""Keeps the first days' estimates near zero, while there are fewer days than factors."""


def learn(episode: Episode, draw: Draw) -> None:
    """Play the episode to its end. This learner makes no random choice, and so leaves `draw` unused."""
    today = episode.observation.data
    stocks = list(today["prices"])
    factors = list(today["news"])
    news_times_news = _RIDGE * np.eye(len(factors))
    news_times_moves = np.zeros((len(factors), len(stocks)))

    while not episode.observation.done:
        prices = np.array(list(today["prices"].values()))
        news = np.array([today["news"].get(factor, 0.0) for factor in factors])
        weights = np.linalg.solve(news_times_news, news_times_moves)
        predicted_returns = news @ weights / prices
        best = int(predicted_returns.argmax())
        stock_to_hold = stocks[best] if predicted_returns[best] > 0 else None

        today = episode.call("trade", **_orders_to_hold(stock_to_hold, today)).data

        moves = np.array(list(today["prices"].values())) - prices
        news_times_news += np.outer(news, news)
        news_times_moves += np.outer(news, moves)


def _orders_to_hold(stock_to_hold: str | None, today: Json) -> Json:
    """Return the orders that sell every other stock, and buy as much of this one as is surely affordable."""
    prices = today["prices"]
    sales = {stock: held for stock, held in today["positions"].items() if held and stock != stock_to_hold}
    sell = [{"stock": stock, "shares": min(held, MAX_SHARES)} for stock, held in sales.items()]
    buy = []
    if stock_to_hold is not None:
        proceeds = sum(held * (prices[stock] - _ROUNDING_ERROR) for stock, held in sales.items())
        cash = today["cash"] - _ROUNDING_ERROR + proceeds
        shares = int(cash / (prices[stock_to_hold] + _ROUNDING_ERROR))
        if shares > 0:
            buy.append({"stock": stock_to_hold, "shares": min(shares, MAX_SHARES)})
    return {"sell": sell, "buy": buy}
