"""Small instances in the original's format, whose every figure can be worked out by hand."""


def lights():
    return {"level": 3, "custom_logic": {"B2": "True", "B0": "B2", "B1": "B0 and not B2"}}


def trade(days=4):
    return {
        "num_days": days,
        "stocks": ["S0", "S1"],
        "variables": ["F0"],
        "dependency_matrix": [[10.0], [-20.0]],
        "initial_prices": [10.0, 20.0],
        "initial_cash": 1000,
        "timeline": {f"day_{day}": {"variable_changes": [0.1 if day % 2 else -0.1]} for day in range(1, days + 1)},
    }


def energy(days=4):
    return {
        "horizon": days,
        "target_stability": 0.9,
        "target_carbon": 0.8,
        "demand": [100.0] * days,
        "budget": [600.0] * days,
        "world": {"eff_thermal": [1.0] * days, "eff_wind": [0.5] * days, "eff_solar": [1.0] * days},
        "capacity": {"thermal": 600, "wind": 350, "solar": 250, "battery": 80},
        "prices": {"thermal": 3, "wind": 5, "solar": 6},
        "initial_rated": {"thermal": 50, "wind": 0, "solar": 50},
    }


def repo():
    def surface(name, *symbols):
        return {"modules": [f"{name}.core"], "exports": {f"{name}.core": list(symbols)}}

    def call(name, symbol):
        return {"provider": name, "module": f"{name}.core", "symbol": symbol}

    return {
        "python_versions": ["3.9", "3.10"],
        "packages": {
            "app": {"versions": ["1.0", "2.0"], "priority": "medium"},
            "lib": {"versions": ["1.0", "1.2", "1.10"], "priority": "low"},
        },
        "version_dependencies": {"app": {"1.0": [["lib", [["<", "1.10"]]]]}},
        "api_surface": {
            "app": {"1.0": surface("app", "main"), "2.0": surface("app")},
            "lib": {"1.0": surface("lib", "scan"), "1.2": surface("lib", "scan"), "1.10": surface("lib")},
        },
        "symbol_requires": {"app": {"1.0": [call("lib", "scan")]}},
        "scripts": {"smoke.py": {"calls": [call("app", "main")]}, "idle.py": {}},
        "entrypoints": ["smoke.py"],
        "hidden_rules": [{"when": [["lib", [["==", "1.2"]]]], "scope": ["smoke.py"], "error": "RuntimeError: no."}],
    }


SMALL_INSTANCES = {"lights": lights, "trade": trade, "energy": energy, "repo": repo}
