"""The words of the findings. A sentence here holds whatever its figures are: `figures.py` fills in the blanks."""

from typing import NamedTuple

from montecard.sim.language import msg


class Topic(NamedTuple):
    """A part of an article. `chart` is the id of the entry whose chart it shows."""

    heading: str
    text: str
    chart: str = ""


class GameText(NamedTuple):
    """What an article says besides its advice. Each of the `sayings` is headed by the question of its first blank."""

    about: str
    stand_in: str  # for the charts' footnotes
    retrials: str
    topics: tuple[Topic, ...]
    sayings: tuple[str, ...] = ()
    cards: str = ""  # a remark on their worths


HOW_TO_READ = (
    msg(
        "**The test.** One player follows the advice, and the same deals are then played again without it. Where "
        "the advice leaves a move open, it gets the best of some simple readings. Going from 25 wins in 100 games to "
        "28 is a gain of 3 **points**. The charts may round more than the text."
    ),
    msg(
        "**What matters.** A change matters if it passes a twenty-fifth of an even share: 1 point with four players, "
        "and 2 with two. **No real difference** is surely under that. A change that **may be too little to matter** is "
        "sure in its direction, but not shown to pass that size. Advice **seldom arises** if it changes a move in "
        "under one game in ten. Among masters, that is often because they follow it already."
    ),
    msg(
        "**A mixed crowd** is a table of ordinary players: programs from beginners to strong ones, with habits "
        "that differ. The mix is our assumption, and was not fitted to real games. The articles rank the advice by "
        "what it does among them, at the number of players where it matters most."
    ),
    msg(
        "**Masters** are our strongest programs, which taught themselves the game. A master already plays well, so "
        "a rule of thumb that helps an ordinary player can cost a master."
    ),
    msg(
        "**An expert** is a strong program with habits that we can set. It follows the advice where that is about a "
        "whole plan, such as which way to sort in MyRummy, and the article then says so."
    ),
    msg(
        "**The bars** in the charts are 95% intervals. Among masters a bar can be wide, because each master was "
        "trained twice and the two twins play differently. A verdict among masters holds for both, or it says that "
        "the two disagree."
    ),
    msg(
        "**A stand-in** is our guess at a figure that the makers have not published, such as the numbers on the "
        "cheeses. Each article names its own."
    ),
    msg("**What programs cannot show:** they read no faces, feel no tension and never forget a rule."),
)
FOOTNOTES = {
    "crowd": msg("Mixed crowd: simulated players, from beginners to strong ones."),
    "master": msg("Masters: our strongest programs."),
}

GAMES = {
    "spicy": GameText(
        msg("A card is half true if it is right on the spice or on the number, but not on both."),
        msg("The depth of the end card is our estimate."),
        msg(
            "The stand-in is the depth of the end card, which we estimated from its printed marks. Most advice was "
            "tried again with four players and ten cards fewer or more."
        ),
        (
            Topic(
                msg("The end card, in minutes"),
                msg(
                    "With the end card at our estimate of its printed mark, a mixed crowd plays for {minutes:2} "
                    "minutes with two players, {minutes:4} with four and {minutes:6} with six. For a game of ten "
                    "minutes, put {ten_minutes:2} cards above it with two players, {ten_minutes:3} with three, "
                    "{ten_minutes:4} with four, {ten_minutes:5} with five and {ten_minutes:6} with six. The minutes "
                    "assume a pace at which four players take about the time on the box."
                ),
                "depths",
            ),
        ),
        (
            msg(
                "We tried challenging at three to eight cards in a mixed crowd. That wins {sizes:2} of the games with "
                "two players, where an even share is 50%, and {sizes:4} with four, where it is 25%."
            ),
            msg(
                "With two players it takes {lost_score} off your own score. Counting the pile that your opponent "
                "wins, it takes {lost_lead} off your lead."
            ),
            msg(
                "Passing your first turn takes {pass_cost:2} off your lead with two players, and {pass_cost:4} with "
                "four."
            ),
            msg(
                "With four players, a 10 fits {ten_over_seven} more turns in 100 than a 7 does. But a 1, which can "
                "start any pile, fits {one_over_ten} more than a 10."
            ),
            msg("A mixed crowd catches {wilds_caught:crowd} of them, and masters {wilds_caught:master}."),
            msg("Of the lies that are challenged, {lies_escape} get away because the wrong half was doubted."),
            msg(
                "It is {challenges_won:2} with two players, {challenges_won:4} with four and {challenges_won:6} with "
                "six."
            ),
            msg("They lie on {lies_at_two} of their plays, and {half_true_at_two} of those lies are half true."),
            msg("That is {stuck_at_once} of them."),
            msg(
                "Of 100 leaders at half time, {comebacks:2} lose with two players, {comebacks:4} with four and "
                "{comebacks:6} with six."
            ),
            msg(
                "The first player wins {first_seat:crowd} of the games in a mixed crowd, and {first_seat:master} "
                "among masters."
            ),
            msg("It is {on_trophies:2} with two players, {on_trophies:4} with four and {on_trophies:6} with six."),
        ),
    ),
    "rummy111": GameText(
        msg("An expert is a program that is nearly as strong as a master, and has habits that we can set."),
        msg("The clowns on each card are our guess."),
        msg(
            "The stand-in is the number of clowns on each card. Most advice was tried again with two players and one "
            "clown on every card, and with the rule of some editions that the run with most clowns scores."
        ),
        (
            Topic(
                msg("A handicap for a beginner"),
                msg(
                    "An introduction to the game suggests 12 cards for a beginner, and 14 for the better player. "
                    "Against an ordinary player, that takes the beginner from {handicaps:cards=12} of the wins to "
                    "{handicaps:cards=14}. With 17 cards for the opponent it is {handicaps:cards=17}, and with 18 "
                    "it is {handicaps:cards=18}. Against a master, the game comes close to even at about {even:master}."
                ),
                "handicaps",
            ),
        ),
        (
            msg(
                "Against a master, an expert who ignores clowns wins {fast:master} of the games, one who gives them "
                "a little weight {between:master}, and one who prizes them {slow:master}. Against an ordinary player "
                "it is {fast:crowd}, {between:crowd} and {slow:crowd}."
            ),
        ),
    ),
    "moustache": GameText(
        msg("The advice here is our own, and was tried with four players."),
        msg("The stars on each card are our guess."),
        msg("The stand-in is the stars on each card. The advice was tried again with stars only on the 3s to 7s."),
        (
            Topic(
                msg("The jokers and the smaller team"),
                msg(
                    "With three players, the lone player wins {with_jokers:3} of the rounds, and would win "
                    "{without_jokers:3} without jokers. With five, the team of two wins {with_jokers:5 crowd} in a "
                    "mixed crowd and {with_jokers:5 master} among masters, and would win {without_jokers:5} without."
                ),
                "with_jokers",
            ),
        ),
        (
            msg(
                "Whoever seems to lead before the last round, by the rounds won, goes on to win {favourites:3} of the "
                "games with three players, {favourites:4} with four and {favourites:6} with six."
            ),
            msg(
                "It changes who wins in {upsets:3} of the games with three players, {upsets:4} with four and "
                "{upsets:6} with six. Two players who won the same rounds end {token_gap} apart, on average."
            ),
            msg(
                "With four players and no objectives, the team that was dealt more of the strongest cards wins "
                "{better_cards} of the rounds. A team with a master in it, among ordinary players, wins "
                "{better_player}."
            ),
            msg(
                "A master among three ordinary players wins {stacked} of the games with the objectives, and "
                "{no_objectives} with none. It wins {beginners} with the beginners' objectives, and {chameleons} with "
                "the chameleons."
            ),
        ),
    ),
    "cheese": GameText(
        "",
        msg("The numbers on the cheeses are our guess."),
        msg(
            "The stand-in is the numbers on the cheeses. The advice was tried again with four players and larger "
            "cheeses, and with the shorter reach that some editions give a cat."
        ),
        (
            Topic(
                msg("Luck and skill"),
                msg(
                    "A review says that the two are in balance, which is a matter of taste, so here is what skill is "
                    "worth. At a table of four, luck alone would give each player "
                    "25% of the games. A master among three ordinary players wins {lone_master:cheese} in Go da "
                    "Cheese, {lone_master:rummy111} in MyRummy 111, {lone_master:spicy} in Spicy and "
                    "{lone_master:moustache} in Moustache."
                ),
                "lone_master",
            ),
        ),
        cards=msg("All players have the same deck, so this is the worth of getting a card early."),
    ),
}
