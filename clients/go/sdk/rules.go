// The options that tell one form of Euchre from another.

package euchre

// A LonerLead tells who leads to the first trick of a lone hand.
type LonerLead int

// The first seat in play to the left of one of these leads.
const (
	LeftOfDealer LonerLead = iota + 1
	LeftOfLoner
)

// Rules are a form of Euchre.
type Rules struct {
	Players        int  // 2, 3 or 4
	Deck           int  // 24, 28 or 32 cards, without the joker
	Joker          bool // the joker is added as the highest trump
	Target         int  // points that win the game
	DiscardUpcard  bool // the dealer may discard the upcard just taken
	StickTheDealer bool // the dealer may not pass in the second round
	DefendAlone    bool // a defender may play alone against a lone maker
	CanadianLoner  bool // the dealer's partner may order up only alone
	LonerLead      LonerLead
}

// StandardRules gives the standard game for four.
func StandardRules() Rules {
	return Rules{Players: 4, Deck: 24, Target: 10, DiscardUpcard: true, LonerLead: LeftOfDealer}
}

// Cards gives the deck, in the order of the cards' numbers.
func (r Rules) Cards() []Card {
	cards := make([]Card, 0, r.Deck+1)
	for _, suit := range Suits() {
		for rank := Ace + 1 - Rank(r.Deck/4); rank <= Ace; rank++ {
			cards = append(cards, CardOf(rank, suit))
		}
	}
	if r.Joker {
		cards = append(cards, Joker)
	}
	return cards
}

// SideOf gives a seat's index in a score.
func (r Rules) SideOf(seat int) int {
	if r.Players == 4 {
		return seat % 2
	}
	return seat
}

// PartnerOf gives the seat across the table, or [NoSeat] with two or three players.
func (r Rules) PartnerOf(seat int) int {
	if r.Players == 4 {
		return (seat + 2) % 4
	}
	return NoSeat
}

// LeftOf gives the next seat clockwise.
func (r Rules) LeftOf(seat int) int { return (seat + 1) % r.Players }
