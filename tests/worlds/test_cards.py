import numpy as np
import pytest
from gymnasium.envs.toy_text.blackjack import is_bust, is_natural, score, sum_hand, usable_ace

from gridlab.core.errors import GridlabError
from gridlab.worlds.blackjack import BLACKJACK_NAMES, DEALER_BUST, DEALER_NATURAL, HIT, STICK, blackjack_world
from gridlab.worlds.cards import Deal

WORLD = blackjack_world("blackjack")
STATE = {WORLD.describe_state(state): state for state in range(WORLD.states)}


def values(cards):
    return [int({"A": 1, "J": 10, "Q": 10, "K": 10}.get(card.rank, card.rank)) for card in cards]


def assert_shows_state(deal, state):
    player, [dealer] = values(deal.player), values(deal.dealer)
    assert deal.world.hand(state) == (sum_hand(player), dealer, usable_ace(player), is_natural(player))
    assert not deal.over
    assert deal.verdict == ""


def assert_shows_reward(deal, reward):
    player, dealer = values(deal.player), values(deal.dealer)
    assert deal.reward == reward
    if is_bust(player):
        assert (reward, len(dealer)) == (-1, 2)
        return
    assert sum_hand(dealer) >= 17
    assert all(sum_hand(dealer[:cards]) < 17 for cards in range(len(dealer)))
    earned = np.sign(score(player) - score(dealer))
    if is_natural(player):
        earned = 1.5 * earned if deal.world.key == "blackjack" else not is_natural(dealer)
    assert reward == earned


@pytest.mark.parametrize("name", BLACKJACK_NAMES)
def test_cards_agree_with_states_and_rewards_from_any_start(name):
    world, rng = blackjack_world(name), np.random.default_rng(0)
    for outcome, state in enumerate(world.state):
        if not world.hand(state).natural and outcome % 5:
            continue  # every fifth still gives each state a stick and two hits
        deal = Deal(world, state, rng)
        while not deal.over:
            assert_shows_state(deal, state)
            player, dealer = list(deal.player), list(deal.dealer)
            deal.apply(outcome)
            assert (deal.player[: len(player)], deal.dealer[:1]) == (player, dealer)
            assert len(deal.player) == len(player) + (world.action[outcome] == HIT)
            state, reward = world.next_state[outcome], world.reward[outcome]
            outcome = rng.choice(world.outcomes(state, rng.integers(2)))
        assert_shows_reward(deal, reward)


@pytest.mark.parametrize(
    ("hand", "dealer_end", "verdict"),
    [
        ("hard 20 against 10", 18, "20 beats 18"),
        ("hard 17 against 10", 18, "17 loses to 18"),
        ("soft 18 against 10", 18, "Draw at 18"),
        ("hard 13 against 6", DEALER_BUST, "Dealer busts"),
        ("hard 20 against an ace", DEALER_NATURAL, "Dealer has blackjack"),
        ("a natural against 6", DEALER_BUST, "Blackjack!"),
        ("a natural against 6", 21, "Draw at 21"),
    ],
)
def test_verdict_after_sticking(hand, dealer_end, verdict):
    deal = Deal(WORLD, STATE[hand], np.random.default_rng(0))
    [outcome] = [each for each in WORLD.outcomes(deal.state, STICK) if WORLD.dealer_end[each] == dealer_end]
    deal.apply(outcome)
    assert deal.verdict == verdict


def test_a_bust_ends_the_hand():
    deal = Deal(WORLD, STATE["hard 16 against 7"], np.random.default_rng(0))
    draws_ten = WORLD.outcomes(deal.state, HIT)[-1]
    deal.apply(draws_ten)
    assert deal.verdict == "Bust with 26"
    with pytest.raises(GridlabError, match="cannot come next"):
        deal.apply(draws_ten)


def test_other_states_are_refused():
    with pytest.raises(GridlabError, match="cannot come next"):
        Deal(WORLD, 5, np.random.default_rng(0)).apply(0)
    with pytest.raises(GridlabError, match="0 to 209"):
        Deal(WORLD, -1, np.random.default_rng(0))


def test_the_whole_deck_is_dealt():
    rng = np.random.default_rng(0)
    assert len({card for state in [*range(WORLD.states)] * 3 for card in Deal(WORLD, state, rng).player}) == 52
