"""The request of each command that is about a game: its options, their defaults and their help.

To add an option, add a field here and read it in the command's handler.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any

from montecard.analyses.request import REQUESTS as REQUESTS  # which the classes below fill
from montecard.analyses.request import Analysis, File, Flag, Number, Request
from montecard.sim.language import msg

Spec = Any  # a strategy: text, a path, a function or a (label, strategy) pair
Specs = Any  # one strategy or a list
Texts = str | Sequence[str] | None
Values = Mapping[str, Any] | None

GameName = Annotated[Any, Flag("GAME", "A game's name, or a Python file that defines one.", "argument")]
Strategies = Annotated[
    Specs,
    Flag("SPEC", "A player's strategy; by default crowd. The last fills the other seats.", "many", "--player", "-p"),
]
Players = Annotated[Number, Flag("N", "The number of players.")]
PlayerCounts = Annotated[Number | Sequence[int], Flag("N", "Player counts, such as 4 or 3,5 or 2:6.")]
Rules = Annotated[Values, Flag("NAME=VALUE", "Changes a rule. May be repeated.", "pairs", "--rule")]
Pace = Annotated[Values, Flag("ACTION=SECONDS", "How long an action takes, for minutes. May be repeated.", "pairs")]
Games = Annotated[Number, Flag("N", "How many games to play, such as 1e6.")]
Budget = Annotated[Number, Flag("N", "Games for the search.")]
Objective = Annotated[str | None, Flag("NAME", "win_rate (the default) or score.")]
Vary = Annotated[
    Texts | Values,
    Flag(
        "NAME=VALUES",
        "A rule, a {placeholder} or a parameter of the first player, with a list (1,2,5) or a range (10:70:5). "
        "A switch needs no values. In a sweep, game=a,b.py compares games. May be repeated.",
        "many",
    ),
]
Measures = Annotated[
    Texts,
    Flag(
        "NAME",
        "What to report: win_rate, score, a metric, a balance measure, or all those of balance or endings. "
        "May be repeated.",
        "many",
        "--measure",
    ),
]
PairedLuck = Annotated[bool, Flag("", "Give each decision luck of its own, as a claim about two strategies does.")]
SkipInvalid = Annotated[bool, Flag("", "Skip the points that cannot be played.")]
Stronger = Annotated[Spec, Flag("SPEC", "For skill_gap; by default expert, or learned in your game.")]
Weaker = Annotated[Spec, Flag("SPEC", "For skill_gap; by default casual, or crowd in your game.")]

USUAL_GAMES = 100_000


class GamesRequest(Request, command="games", handler="inspection.describe:list_or_describe"):
    """List the games, or one game's options, strategies, actions, features, metrics and events."""

    game: Annotated[Any, Flag("GAME", "A game to describe.", "argument")] = None


class RunRequest(Analysis, command="run", handler="play.run:ask_run"):
    """Play one table many times: win rates, scores, seats and metrics.

    In Python, the result has the tables `players`, `seats`, `metrics` and `firings`.

    Example: montecard run spicy -p "threshold(pile=3)" -p threshold --players 4 --games 1e6
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    players: PlayerCounts = None
    rules: Rules = None
    pace: Pace = None
    games: Games = USUAL_GAMES
    paired_luck: PairedLuck = False


class ReplayRequest(Request, command="replay", handler="play.replay:replay"):
    """Print one game of a run, move by move. Give the run's players, rules and seed.

    In Python, the result's `lines` tell the game, and `error` says why it failed, if it did.

    Example: montecard replay spicy -p threshold --seed 1 --game-index 7 --seat 0
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    players: Players = None
    rules: Rules = None
    game_index: Annotated[Number, Flag("I", "Which game of the run, counted from 0.")] = 0
    seat: Annotated[Number, Flag("S", "Show only what this seat knew.")] = None
    record: Annotated[File, Flag("FILE", "Also write its record, for advise.")] = None
    paired_luck: PairedLuck = False
    seed: Annotated[Number, Flag("S", "Fixes the luck. By default one is drawn and printed.")] = None


class EventsRequest(Analysis, command="events", handler="play.events:ask_events"):
    """Count and average what happens within games.

    In Python, the result's table is `rows`.

    Example: montecard events spicy -p casual --event challenge --by pile --mean won
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    players: PlayerCounts = None
    rules: Rules = None
    event: Annotated[str | None, Flag("NAME", "The kind of event.")] = None
    by: Annotated[Texts, Flag("FIELD", "Group by a field, by player, or by the number of players.", "many")] = None
    mean: Annotated[Texts, Flag("FIELD", "Average a field or a condition.", "many")] = None
    where: Annotated[str | None, Flag("CONDITION", "Only events that meet this.")] = None
    games: Games = USUAL_GAMES


class ClaimRequest(Analysis, command="claim", handler="claim.ask:ask_claim"):
    """Test a claim and give a verdict, with as many games as it needs.

    In Python, the result has `verdict`, and the tables `fields` and `firings`.

    Example: montecard claim spicy --strategy "threshold(pile=3)" --beats threshold --players 3:5

    Example: montecard claim spicy -p threshold --metric "challenges_won / challenges" --between 0.45 0.55
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    strategy: Annotated[Spec, Flag("SPEC", "The strategy claimed to be better.")] = None
    beats: Annotated[Spec, Flag("SPEC", "The one that it is compared with.")] = None
    against: Annotated[Specs, Flag("FIELD", "The opponents' strategy. May be repeated.", "many")] = None
    metric: Annotated[str | None, Flag("EXPRESSION", "What is measured. With --beats, win_rate by default.")] = None
    between: Annotated[Sequence[Number] | None, Flag("LOW HIGH", "The metric lies between these.", "two")] = None
    above: Annotated[Number, Flag("X", "The metric lies above this.")] = None
    below: Annotated[Number, Flag("X", "The metric lies below this.")] = None
    versus_rules: Annotated[
        Values, Flag("NAME=VALUE", "Judge the metric less its value with this rule changed.", "pairs", "--versus-rule")
    ] = None
    versus_game: Annotated[Any, Flag("GAME", "Judge the metric less its value in this other game.")] = None
    margin: Annotated[
        Number, Flag("X", "The smallest difference that matters. For a win rate, 1/25 of the fair share.")
    ] = None
    narrower: Annotated[Number, Flag("N", "Play until each interval is N times narrower than the margin.")] = None
    min_games: Annotated[Number, Flag("N", "The fewest games to play in all, for a narrower interval.")] = None
    max_games: Annotated[Number, Flag("N", "The most games to play in all.")] = None
    players: PlayerCounts = None
    rules: Rules = None
    pace: Pace = None
    # For studies: whether to find where the claim turns, or at which player counts.
    explain: bool | Number = True


class TournamentRequest(Analysis, command="tournament", handler="tournament:ask_tournament"):
    """Rank strategies, and play each against a field of each other one.

    In Python, the result has the tables `ranking`, `differences`, `pairings`, `fields` and `firings`, and `cycles` and
    `unbeaten`.

    Example: montecard tournament spicy -p honest -p threshold -p "threshold(pile=3)" -p random
    """

    game: GameName
    strategies: Annotated[Specs, Flag("SPEC", "An entrant. Give two or more.", "many", "--player", "-p")] = None
    _: KW_ONLY
    players: PlayerCounts = None
    rules: Rules = None
    games: Annotated[Number, Flag("N", "Games for each pairing.")] = 20_000


class BalanceRequest(Analysis, command="balance", handler="balance.ask:ask_balance"):
    """Say what looks wrong in a game: its cards, seats, skill, luck, length and simple plans, at each player count.

    In Python, the result has the tables `flags`, `cards`, `seats`, `measures`, `usage` and `changes`.

    Example: montecard balance spicy --players 4
    """

    why_no_rows = msg("balance takes no --{flag}, since its games branch. Use it with run")

    game: GameName
    strategies: Annotated[Specs, Flag("SPEC", "The ordinary players; by default crowd.", "many", "--player", "-p")] = (
        None
    )
    _: KW_ONLY
    players: Annotated[Number | Sequence[int], Flag("N", "Player counts, such as 4 or 2:6; by default all.")] = None
    rules: Rules = None
    pace: Pace = None
    stronger: Annotated[Spec, Flag("SPEC", "The strong player; by default master, or learned in your game.")] = None
    versus_game: Annotated[Any, Flag("GAME", "Show what changed from this other version of the game.")] = None
    versus_rules: Annotated[
        Values, Flag("NAME=VALUE", "Show what changed from the game with this rule or sheet.", "pairs", "--versus-rule")
    ] = None
    games: Annotated[Number, Flag("N", "Games among ordinary players at each count; by default enough.")] = None


class SweepRequest(Analysis, command="sweep", handler="tuning.sweep:ask_sweep"):
    """Play every combination of some settings, on the same deals. With no --vary, measure one table.

    In Python, `vary` is such as `{"end_depth": "10:70"}`. The result has the tables `points`, `changes` and `effects`.

    Example: montecard sweep spicy -p "threshold(pile={k})" -p threshold --players 4 --vary k=1:10
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    players: PlayerCounts = None
    rules: Rules = None
    pace: Pace = None
    vary: Vary = None
    measures: Measures = None
    stronger: Stronger = None
    weaker: Weaker = None
    skip_invalid: SkipInvalid = False
    games: Annotated[Number, Flag("N", "Games for each point.")] = USUAL_GAMES


class TuneRequest(Analysis, command="tune", handler="tuning.tune:ask_tune"):
    """Find the rules or parameters that best meet an aim, for each player count.

    In Python, an aim is such as `target={"length": 30}`. The result has `best` and `check`, and the tables `picks` and
    `tried`.

    Example: montecard tune spicy -p threshold --players 2:6 --vary end_depth=10:70 --target plays=30
    """

    game: GameName
    strategies: Strategies = None
    _: KW_ONLY
    against: Annotated[Specs, Flag("FIELD", "Fills the other seats. Repeat it to average over several.", "many")] = None
    players: PlayerCounts = None
    rules: Rules = None
    pace: Pace = None
    vary: Vary = None
    target: Annotated[Texts | Values, Flag("MEASURE=VALUE", "Come close to this. May be repeated.", "many")] = None
    minimize: Annotated[Texts, Flag("MEASURE", "Make this small.", "many")] = None
    maximize: Annotated[Texts, Flag("MEASURE", "Make this large.", "many")] = None
    require: Annotated[Texts, Flag("BOUND", 'Such as "ties<=0.05" or length=25:35. May be repeated.', "many")] = None
    measures: Measures = None
    stronger: Stronger = None
    weaker: Weaker = None
    skip_invalid: SkipInvalid = False
    budget: Annotated[Number, Flag("N", "Games for the search, at each player count.")] = None
    precision: Annotated[Number, Flag("X", "A difference too small to matter.")] = None
    games: Annotated[Number, Flag("N", "Games for the check, and at most for one value.")] = USUAL_GAMES


class ExploitRequest(Analysis, command="exploit", handler="best_reply.exploit:ask_exploit"):
    """Search for the best reply to a field of opponents, as a strategy that -p takes.

    In Python, the result has `strategy`, a SPEC, and `check`, a run on fresh seeds.

    Example: montecard exploit spicy --against threshold
    """

    game: GameName
    _: KW_ONLY
    against: Annotated[Specs, Flag("FIELD", "The strategy of all opponents.", "many")] = None
    start: Annotated[Spec, Flag("SPEC", "What to improve on; by default the field.")] = None
    metric: Objective = None
    players: Players = None
    rules: Rules = None
    budget: Budget = None
    games: Annotated[Number, Flag("N", "Games for the check.")] = USUAL_GAMES


class GuideRequest(Analysis, command="guide", handler="best_reply.guide:ask_guide"):
    """Turn strong play into at most seven rules that a person can remember, each with its worth.

    In Python, the result has `strategy`, a SPEC, and `check`, a run on fresh seeds.

    Example: montecard guide spicy --players 4
    """

    game: GameName
    _: KW_ONLY
    against: Annotated[Specs, Flag("FIELD", "The strategy of all opponents; by default crowd.", "many")] = None
    start: Annotated[Spec, Flag("SPEC", "Who follows the rules; by default an ordinary player, crowd.")] = None
    teacher: Annotated[Spec, Flag("SPEC", "Whom they come from; by default master, or learned in your game.")] = None
    practice: Annotated[Spec, Flag("FIELD", "Quicker opponents, for the search alone.")] = None
    metric: Objective = None
    players: Players = None
    rules: Rules = None
    budget: Budget = None
    games: Annotated[Number, Flag("N", "Games for each final figure.")] = 20_000


class LearnRequest(Analysis, command="learn", handler="learn:ask_learn"):
    """Train a player for any game, as a file that -p takes. After Ctrl-C, the same command goes on.

    In Python, the result has `strategy`, a SPEC; `check`, a run on fresh seeds; and the table `curve`.

    Example: montecard learn spicy --players 4 --against expert --save reply.player
    """

    seed_finder = "learn:unfinished_seed"

    game: GameName
    _: KW_ONLY
    against: Annotated[Specs, Flag("FIELD", "Learn the best reply to these opponents. May be repeated.", "many")] = None
    metric: Objective = None
    players: PlayerCounts = None
    rules: Rules = None
    vary: Annotated[
        Texts | Values, Flag("NAME=RANGE", "Also train under these values of a rule. May be repeated.", "many")
    ] = None
    save: Annotated[File, Flag("FILE.player", "Where the player is written.")] = None
    start: Annotated[Spec, Flag("SPEC", "A learned player to train further, or a strategy to imitate first.")] = None
    games: Annotated[Number, Flag("N", "Games to train on; by default a few minutes' worth.")] = None


class AdviseRequest(Analysis, command="advise", handler="advice.ask:ask_advice"):
    """Say what each choice is worth: in a kind of situation, one position or a recorded game.

    In Python, the result has the table `options`, best first, and for a record the table `choices`.

    Example: montecard advise spicy --action challenge --when "pile == 4 and declared_number == 7"
    """

    why_no_rows = msg("advise takes no --{flag}, since its games branch. Use it with run")

    game: GameName
    strategies: Annotated[Specs, Flag("SPEC", "First how you play on, then the others.", "many", "--player", "-p")] = (
        None
    )
    _: KW_ONLY
    players: PlayerCounts = None
    rules: Rules = None
    action: Annotated[str | None, Flag("NAME", "The choice that you are weighing.")] = None
    when: Annotated[str | None, Flag("CONDITION", "The situation, as in a text rule.")] = None
    by: Annotated[Texts, Flag("FEATURE", "Chart the choice by one or two features.", "many")] = None
    split: Annotated[str | None, Flag("FEATURE", "Part the action's moves by this.")] = None
    position: Annotated[File, Flag("FILE", "One position, as a player tells it.")] = None
    record: Annotated[File, Flag("FILE", "The record of a game to review.")] = None
    seat: Annotated[Number, Flag("S", "Whose choices in the record; by default its writer's.")] = None
    metric: Objective = None
    games: Annotated[Number, Flag("N", "Games, or worlds for each move; by default enough.")] = None


class FitRequest(Analysis, command="fit", handler="fitting.fit:ask_fit"):
    """Find the people who could have produced your club's results, as a strategy that --against takes.

    In Python, the result has `strategy`, a SPEC; `check`, its run; and the tables `dials` and `metrics`.

    Example: montecard fit spicy club.csv --players 4
    """

    game: GameName
    results: Annotated[File, Flag("RESULTS", "A CSV or .xlsx file: a row a game, a column a metric.", "argument")]
    _: KW_ONLY
    save: Annotated[File, Flag("FILE.crowd", "By default beside the notes.")] = None
    base: Annotated[Spec, Flag("SPEC", "The strong player that skill draws on.")] = None
    players: Annotated[Number, Flag("N", "Where the notes have no players column.")] = None
    rules: Rules = None
    games: Annotated[Number, Flag("N", "How many games to simulate.")] = None


class StudyRequest(Analysis, command="study", handler="study.answers:ask_study"):
    """Answer many questions from one file, in one report.

    In Python, the result has the tables `verdicts` and `effects`.

    Example: montecard study spicy --quick --out out/first-look
    """

    seed_finder = "study.answers:seed_of_study"
    why_no_rows = msg(
        "--keep-{kind} cannot put a study's games into one table. "
        "Add it to the command that the study's report gives under the question that you want"
    )

    file: Annotated[File, Flag("FILE-OR-NAME", "A study file, or a built-in game's name for its study.", "argument")]
    _: KW_ONLY
    quick: Annotated[bool, Flag("", "Play few games, for a first look.")] = False
    featured: Annotated[bool, Flag("", "Answer only the featured questions.")] = False
    trust: Annotated[bool, Flag("", "Run the Python files that the study names.")] = False
    seed: Annotated[Number, Flag("S", "Fixes the luck, in place of the file's seed.")] = None


class CheckRequest(Request, command="check", handler="inspection.check:check"):
    """Look for faults in a game, such as a view that leaks or a lost card. Exits with 1 if there are any.

    In Python, the result has `passed` and the table `checks`.

    Example: montecard check mygame.py
    """

    game: GameName
    _: KW_ONLY
    games: Annotated[Number, Flag("N", "Games at each table.")] = 1000
    seed: Annotated[Number, Flag("S", "Fixes the luck.")] = 0
