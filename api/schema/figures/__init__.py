"""The figures of investment, flow and agents, and the items behind them."""
