//! What a card is worth once trump is known.

use crate::proto::{Card, Suit};

const JACK: i32 = 11;

impl Card {
    /// 7 to 10, then jack 11, queen 12, king 13, ace 14 and joker 15.
    pub fn rank(self) -> i32 {
        self as i32 % 16
    }

    /// The suit on its face. The joker's is spades, which it proposes as the upcard.
    pub fn printed_suit(self) -> Suit {
        Suit::try_from(self as i32 / 16).unwrap_or_default()
    }

    /// Whether it is a jack of trump's colour, or the joker.
    pub fn is_bower(self, trump: Suit) -> bool {
        let suit = self.printed_suit();
        let same_colour = suit == trump || suit as i32 + trump as i32 == 5;
        self == Card::Joker || (self.rank() == JACK && same_colour)
    }

    /// The suit that it follows: the left bower and the joker are trumps.
    pub fn suit(self, trump: Suit) -> Suit {
        if self.is_bower(trump) {
            trump
        } else {
            self.printed_suit()
        }
    }

    /// Higher is stronger, and every trump is above every other card.
    pub fn strength(self, trump: Suit) -> i32 {
        match self {
            Card::Joker => 42,
            _ if self.is_bower(trump) => 40 + i32::from(self.printed_suit() == trump),
            _ if self.printed_suit() == trump => 20 + self.rank(),
            _ => self.rank(),
        }
    }

    /// Whether it takes the trick from the card that holds it.
    pub fn beats(self, holder: Card, trump: Suit) -> bool {
        [holder.suit(trump), trump].contains(&self.suit(trump))
            && self.strength(trump) > holder.strength(trump)
    }
}
