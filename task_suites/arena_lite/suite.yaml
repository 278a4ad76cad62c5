description: Four worlds whose rules must be discovered, 30 tasks of each, at the sizes and budgets of OdysseyArena-Lite.
source: arena

# A pair is the range to draw from. docs/arena.md explains each setting.
lights:
  - {difficulty: easy, count: 10, max_steps: 200, bulbs: [10, 10], depth: 2, shortest: [14, 14], random_chance: 0.01}
  - {difficulty: medium, count: 10, max_steps: 200, bulbs: [9, 10], depth: 2, shortest: [15, 17], random_chance: 0.01}
  - {difficulty: hard, count: 10, max_steps: 200, bulbs: [9, 10], depth: 3, shortest: [13, 15], random_chance: 0.01}
trade:
  - {difficulty: easy, count: 10, max_steps: 120, stocks: [5, 6], factors: [4, 4], noise: 0.05}
  - {difficulty: medium, count: 10, max_steps: 120, stocks: [6, 8], factors: [5, 5], noise: 0.12}
  - {difficulty: hard, count: 10, max_steps: 120, stocks: [8, 9], factors: [6, 6], noise: 0.25}
energy:
  - {difficulty: easy, count: 10, days: 120, periods: [15, 18], noise: 0.005, cycles_to_learn: 2.0, stability_slack: 0.02, carbon_slack: 0.05}
  - {difficulty: medium, count: 10, days: 120, periods: [17, 22], noise: 0.01, cycles_to_learn: 1.75, stability_slack: 0.015, carbon_slack: 0.04}
  - {difficulty: hard, count: 10, days: 120, periods: [21, 25], noise: 0.015, cycles_to_learn: 1.5, stability_slack: 0.01, carbon_slack: 0.03}
repo:
  - {difficulty: easy, count: 10, max_steps: 120, packages: [9, 9], versions: [3, 8], dependencies: 3, hidden_rules: [1, 1], consistency_rules: [0, 1]}
  - {difficulty: medium, count: 10, max_steps: 120, packages: [10, 11], versions: [3, 9], dependencies: 4, hidden_rules: [1, 2], consistency_rules: [1, 2]}
  - {difficulty: hard, count: 10, max_steps: 120, packages: [12, 12], versions: [3, 10], dependencies: 5, hidden_rules: [2, 2], consistency_rules: [2, 2]}
