//! How the bot plays: like `house:novice`, until you improve it.

use crate::proto::{Action, ActionKind, Card, Phase, Turn};

/// Picks one of `turn.legal_actions`. The turn holds all that this seat may know.
pub fn decide(turn: &Turn) -> Action {
    match turn.phase() {
        Phase::FirstRound | Phase::SecondRound => bid(turn),
        // Better: empty a suit, so as to trump it later.
        Phase::Discard => low_to_high(turn)[0],
        Phase::Play if turn.trick.is_empty() => lead(turn),
        Phase::Play => follow(turn),
        // Never defends alone: a pass comes first.
        _ => turn.legal_actions[0],
    }
}

/// Makes trump on a bower and two more trumps.
/// Better: count side aces, mind who gets the upcard, and go alone with a great hand.
fn bid(turn: &Turn) -> Action {
    let mut cards: Vec<Card> = turn.hand().collect();
    if turn.phase() == Phase::FirstRound && turn.seat == turn.dealer {
        cards.push(turn.upcard());
    }
    let (mut best, mut most) = (turn.legal_actions[0], 0);
    let stuck = best.kind() != ActionKind::Pass;
    for &call in turn.legal_actions.iter().filter(|call| !call.alone) {
        let suit = match call.kind() {
            ActionKind::OrderUp => turn.upcard().printed_suit(),
            ActionKind::NameTrump => call.suit(),
            _ => continue,
        };
        let trumps = cards.iter().filter(|card| card.suit(suit) == suit).count();
        let bower = cards.iter().any(|card| card.is_bower(suit));
        if (stuck || (bower && trumps >= 3)) && trumps > most {
            (best, most) = (call, trumps);
        }
    }
    best
}

/// Leads its highest card, but as a defender keeps its trumps back.
/// Better: work out from `turn.tricks` which cards can no longer be beaten.
fn lead(turn: &Turn) -> Action {
    let plays = low_to_high(turn);
    let trump = turn.trump();
    let highest_plain = plays.iter().rfind(|play| play.card().suit(trump) != trump);
    match highest_plain {
        Some(&play) if !is_maker(turn, turn.seat) => play,
        _ => plays[plays.len() - 1],
    }
}

/// Wins as cheaply as it can, unless an ally holds the trick.
/// Better: think of who is still to play.
fn follow(turn: &Turn) -> Action {
    let plays = low_to_high(turn);
    let trump = turn.trump();
    let mut holder = turn.trick[0];
    for &played in &turn.trick {
        if played.card().beats(holder.card(), trump) {
            holder = played;
        }
    }
    if is_maker(turn, holder.seat) == is_maker(turn, turn.seat) {
        return plays[0];
    }
    let wins = |play: &&Action| play.card().beats(holder.card(), trump);
    *plays.iter().find(wins).unwrap_or(&plays[0])
}

/// Whether a seat made trump, or is the partner of the one that did.
fn is_maker(turn: &Turn, seat: u32) -> bool {
    let partners = turn.rules.is_some_and(|rules| rules.players == 4);
    seat == turn.maker() || (partners && seat % 2 == turn.maker() % 2)
}

/// The legal plays or discards, weakest card first. Kinds newer than `proto/` are left out.
fn low_to_high(turn: &Turn) -> Vec<Action> {
    let mut actions = turn.legal_actions.clone();
    actions.retain(|action| action.kind() != ActionKind::Unspecified);
    actions.sort_by_key(|action| (action.card().strength(turn.trump()), action.card));
    actions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{PlayedCard, Suit};

    #[test]
    fn the_left_bower_takes_the_ace_of_trumps() {
        let play = |card: Card| Action {
            kind: ActionKind::Play.into(),
            card: card.into(),
            ..Action::default()
        };
        let turn = Turn {
            phase: Phase::Play.into(),
            seat: 1,
            maker: Some(0),
            trump: Suit::Hearts.into(),
            trick: vec![PlayedCard {
                seat: 0,
                card: Card::AceOfHearts.into(),
            }],
            legal_actions: [Card::JackOfDiamonds, Card::NineOfHearts, Card::JackOfHearts]
                .map(play)
                .into(),
            ..Turn::default()
        };
        assert_eq!(decide(&turn), play(Card::JackOfDiamonds));
    }
}
