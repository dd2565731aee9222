// What trump does to a card's suit and strength.

package euchre

const trumpBonus = 20

// RightBower gives the jack of trumps.
func RightBower(trump Suit) Card { return CardOf(Jack, trump) }

// LeftBower gives the other jack of trump's colour.
func LeftBower(trump Suit) Card { return CardOf(Jack, trump.Next()) }

// SuitUnder gives the suit that the card follows: trump for the left bower and the joker.
func (c Card) SuitUnder(trump Suit) Suit {
	if trump != NoSuit && (c == Joker || c == LeftBower(trump)) {
		return trump
	}
	return c.Suit()
}

// Strength gives a number that orders cards, with every trump above every other card.
func (c Card) Strength(trump Suit) int {
	if trump == NoSuit || c.SuitUnder(trump) != trump {
		return int(c.Rank())
	}
	switch c {
	case LeftBower(trump):
		return trumpBonus + int(Ace) + 1
	case RightBower(trump):
		return trumpBonus + int(Ace) + 2
	case Joker:
		return trumpBonus + int(Ace) + 3
	}
	return trumpBonus + int(c.Rank())
}

// beats tells whether the card takes a trick from the one that holds it.
func (c Card) beats(holder Card, trump Suit) bool {
	suit := c.SuitUnder(trump)
	return (suit == trump || suit == holder.SuitUnder(trump)) &&
		c.Strength(trump) > holder.Strength(trump)
}
