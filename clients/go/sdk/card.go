// Suits, ranks and cards, printed and parsed as a player writes them.

package euchre

import (
	"fmt"
	"strings"
	"unicode"
)

// A Suit is one of the four suits, or NoSuit.
type Suit int

// The suits, numbered as in the protocol.
const (
	NoSuit Suit = iota
	Clubs
	Diamonds
	Hearts
	Spades
)

// Suits gives clubs, diamonds, hearts and spades, in that order.
func Suits() []Suit { return []Suit{Clubs, Diamonds, Hearts, Spades} }

// Next gives the other suit of this colour, which lends the left bower.
func (s Suit) Next() Suit {
	if !s.known() {
		return NoSuit
	}
	return Clubs + Spades - s
}

// String gives the suit's symbol.
func (s Suit) String() string { return s.spelled("♣", "♦", "♥", "♠") }

func (s Suit) word() string { return s.spelled("clubs", "diamonds", "hearts", "spades") }

func (s Suit) known() bool { return Clubs <= s && s <= Spades }

func (s Suit) spelled(spellings ...string) string {
	switch {
	case s.known():
		return spellings[s-Clubs]
	case s == NoSuit:
		return "no suit"
	}
	return fmt.Sprintf("Suit(%d)", int(s))
}

// A Rank is a card's face value. [Card.Strength] tells how cards compare in play.
type Rank int

// The ranks.
const (
	Seven Rank = iota + 7
	Eight
	Nine
	Ten
	Jack
	Queen
	King
	Ace
	JokerRank
)

// String gives the rank as it is printed on the card.
func (r Rank) String() string {
	if r < Seven || r > JokerRank {
		return fmt.Sprintf("Rank(%d)", int(r))
	}
	return [...]string{"7", "8", "9", "10", "J", "Q", "K", "A", "Joker"}[r-Seven]
}

// A Card is numbered 16 * suit + rank, as in the protocol.
type Card int

const (
	// NoCard stands where there is no card.
	NoCard Card = 0
	// Joker counts as a printed spade, because it proposes spades when it is turned up.
	Joker = Card(16*Spades) + Card(JokerRank)
)

// CardOf gives the card of a rank and a suit.
func CardOf(rank Rank, suit Suit) Card { return Card(16*suit) + Card(rank) }

// Suit gives the printed suit. [Card.SuitUnder] gives the suit that the card follows.
func (c Card) Suit() Suit { return Suit(c / 16) }

// Rank gives the face value.
func (c Card) Rank() Rank { return Rank(c % 16) }

// String gives the card as in "J♠", "10♥" or "Joker".
func (c Card) String() string {
	switch {
	case c == Joker:
		return "Joker"
	case c == NoCard:
		return "no card"
	case c.known():
		return c.Rank().String() + c.Suit().String()
	}
	return fmt.Sprintf("Card(%d)", int(c))
}

func (c Card) known() bool {
	return c == Joker || c.Suit().known() && Seven <= c.Rank() && c.Rank() <= Ace
}

// Phones follow a suit's symbol with a variation selector, and editors may lead with a BOM.
var plainSpelling = strings.NewReplacer(
	"\ufe0e", "", "\ufe0f", "", "\ufeff", "", "10", "t",
	"♣", "c", "♦", "d", "♥", "h", "♠", "s", "♧", "c", "♢", "d", "♡", "h", "♤", "s",
)

// ParseCard reads "Js", "JS", "J♠", "10h", "Th" or "Joker".
func ParseCard(text string) (Card, error) {
	plain := plainSpelling.Replace(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if plain == "joker" {
		return Joker, nil
	}
	if len(plain) == 2 {
		rank, suit := strings.IndexByte("789tjqka", plain[0]), strings.IndexByte("cdhs", plain[1])
		if rank >= 0 && suit >= 0 {
			return CardOf(Seven+Rank(rank), Clubs+Suit(suit)), nil
		}
	}
	return NoCard, fmt.Errorf("%q is not a card: write a rank (7 8 9 10 T J Q K A) and a suit "+
		"(c d h s, or ♣ ♦ ♥ ♠), as in Js or 10♥, or Joker", text)
}

// ParseCards reads cards parted by spaces or commas.
func ParseCards(text string) ([]Card, error) {
	parts := func(r rune) bool { return r == ',' || r == '\ufeff' || unicode.IsSpace(r) }
	var cards []Card
	for _, word := range strings.FieldsFunc(text, parts) {
		card, err := ParseCard(word)
		if err != nil {
			return nil, err
		}
		cards = append(cards, card)
	}
	return cards, nil
}

// MustParseCard is [ParseCard] for text in a program or a test. It panics on a mistake.
func MustParseCard(text string) Card { return must(ParseCard(text)) }

// MustParseCards is [ParseCards] for text in a program or a test. It panics on a mistake.
func MustParseCards(text string) []Card { return must(ParseCards(text)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
