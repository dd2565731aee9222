// Turns the protocol's messages into the SDK's values, and an action back into a message.

package euchre

import (
	"slices"
	"time"

	"euchre.invalid/euchre/internal/pb"
)

func readTurn(m *pb.Turn) *Turn {
	return &Turn{
		GameID:       m.GameId,
		Rules:        readRules(m.Rules),
		Seat:         int(m.Seat),
		Score:        numbers[int](m.Score),
		HandNumber:   int(m.HandNumber),
		ThrownIn:     int(m.ThrownIn),
		Dealer:       int(m.Dealer),
		Phase:        Phase(m.Phase),
		LegalActions: readOffers(m.LegalActions),
		Hand:         numbers[Card](m.Hand),
		Upcard:       Card(m.Upcard),
		Discard:      Card(m.Discard),
		Calls:        each(m.Calls, readCall),
		Trump:        Suit(m.Trump),
		Maker:        readSeat(m.Maker),
		Alone:        m.Alone,
		SittingOut:   numbers[int](m.SittingOut),
		Tricks:       each(m.Tricks, readTrick),
		Trick:        each(m.Trick, readPlayedCard),
		Allowance:    time.Duration(m.AllowanceMs) * time.Millisecond,
		Bank:         time.Duration(m.BankMs) * time.Millisecond,
		RandomSeed:   m.RandomSeed,
	}
}

// tooNew tells whether the turn has a phase or a card that no bot on this SDK was written for.
func (t *Turn) tooNew() bool {
	unknown := func(card Card) bool { return !card.known() }
	return !t.Phase.known() || unknown(t.Upcard) || slices.ContainsFunc(t.Hand, unknown) ||
		slices.ContainsFunc(t.Played(), func(played PlayedCard) bool { return unknown(played.Card) })
}

func readHandEnded(m *pb.HandEnded) HandEnded {
	return HandEnded{
		HandNumber: int(m.HandNumber),
		Dealer:     int(m.Dealer),
		Upcard:     Card(m.Upcard),
		Calls:      each(m.Calls, readCall),
		Trump:      Suit(m.Trump),
		Maker:      readSeat(m.Maker),
		Alone:      m.Alone,
		SittingOut: numbers[int](m.SittingOut),
		Tricks:     each(m.Tricks, readTrick),
		Points:     numbers[int](m.Points),
		Score:      numbers[int](m.Score),
	}
}

func readGameStarted(m *pb.GameStarted) GameStarted {
	return GameStarted{GameID: m.GameId, Seat: int(m.Seat), Rules: readRules(m.Rules), Resumed: m.Resumed}
}

func readGameEnded(m *pb.GameEnded) GameEnded {
	return GameEnded{
		GameID:  m.GameId,
		Won:     m.Won,
		Void:    m.Result.GetEnding() == pb.Ending_ENDING_VOID,
		Score:   numbers[int](m.Result.GetScore()),
		Players: each(m.Players, (*pb.Player).GetName),
		Reason:  m.Result.GetReason(),
	}
}

func readRules(m *pb.Rules) Rules {
	return Rules{
		Players:        int(m.GetPlayers()),
		Deck:           int(m.GetDeck()),
		Joker:          m.GetJoker(),
		Target:         int(m.GetTarget()),
		DiscardUpcard:  m.GetDiscardUpcard(),
		StickTheDealer: m.GetStickTheDealer(),
		DefendAlone:    m.GetDefendAlone(),
		CanadianLoner:  m.GetCanadianLoner(),
		LonerLead:      LonerLead(m.GetLonerLead()),
	}
}

func readAction(m *pb.Action) Action {
	return Action{Kind: ActionKind(m.GetKind()), Card: Card(m.GetCard()), Suit: Suit(m.GetSuit()), Alone: m.GetAlone()}
}

// readOffers gives every offer a value of its own. Of those that look alike here, the one with no
// unknown fields, or else the first, is the one that Play(card) and its like are equal to.
func readOffers(offers []*pb.Action) []Action {
	actions := each(offers, readAction)
	for i, offer := range offers {
		if len(offer.ProtoReflect().GetUnknown()) > 0 {
			actions[i].variant = i + 1
		}
	}
	for i, action := range actions {
		if action.variant = 0; !slices.Contains(actions, action) {
			actions[i] = action
		}
	}
	return actions
}

// actionMessage gives the offer as it came, with any fields that are unknown here. An action that
// was not offered is sent all the same, so that the arbiter says what is wrong with it.
func actionMessage(action Action, offers []*pb.Action) *pb.Action {
	// Read again, because the bot may have reordered its turn's copy.
	if i := slices.Index(readOffers(offers), action); i >= 0 {
		return offers[i]
	}
	return &pb.Action{
		Kind:  pb.ActionKind(action.Kind),
		Card:  pb.Card(action.Card),
		Suit:  pb.Suit(action.Suit),
		Alone: action.Alone,
	}
}

func readCall(m *pb.Call) Call { return Call{int(m.Seat), readAction(m.Action)} }

func readPlayedCard(m *pb.PlayedCard) PlayedCard { return PlayedCard{int(m.Seat), Card(m.Card)} }

func readTrick(m *pb.Trick) Trick { return Trick{each(m.Cards, readPlayedCard), int(m.Winner)} }

func readSeat(seat *uint32) int {
	if seat == nil {
		return NoSeat
	}
	return int(*seat)
}

func numbers[To ~int, From ~int32 | ~uint32](from []From) []To {
	return each(from, func(number From) To { return To(number) })
}

func each[From, To any](from []From, read func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = read(item)
	}
	return to
}
