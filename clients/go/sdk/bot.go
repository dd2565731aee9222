// What an author writes, and what it may be told besides its turns.

package euchre

// A Bot plays one game, and survives a reconnect. It may also be a [HandWatcher] or a [GameWatcher].
// All bots are called from one goroutine, so what they share needs no lock.
type Bot interface {
	// Decide chooses one of turn.LegalActions. Any other action is a fault, and so is a panic.
	Decide(turn *Turn) Action
}

// A NewBot makes the [Bot] for a game, before the game's first turn.
type NewBot func(game GameStarted) Bot

// Stateless makes one function play every game. It serves many at once, so it should keep nothing.
func Stateless(decide func(turn *Turn) Action) NewBot {
	return func(GameStarted) Bot { return decideFunc(decide) }
}

type decideFunc func(*Turn) Action

func (decide decideFunc) Decide(turn *Turn) Action { return decide(turn) }

// A HandWatcher is a [Bot] that is told of each hand, thrown-in ones too, unless the hand ends
// while the bot is disconnected.
type HandWatcher interface {
	HandEnded(hand HandEnded)
}

// A GameWatcher is a [Bot] that is told, last of all, how its game came out.
type GameWatcher interface {
	GameEnded(game GameEnded)
}

// GameStarted tells of a seat in a game.
type GameStarted struct {
	GameID  string
	Seat    int
	Rules   Rules
	Resumed bool // the game began on an earlier connection
}

// HandEnded shows what was said and played in a hand.
type HandEnded struct {
	HandNumber int
	Dealer     int
	Upcard     Card
	Calls      []Call
	Trump      Suit // NoSuit if the hand was thrown in
	Maker      int  // NoSeat if the hand was thrown in
	Alone      bool
	SittingOut []int
	Tricks     []Trick
	Points     []int // by side
	Score      []int // by side, after this hand
}

// GameEnded tells how a game came out.
type GameEnded struct {
	GameID  string
	Won     bool
	Void    bool     // the arena could not finish it, and it is not rated
	Score   []int    // by side
	Players []string // by seat
	Reason  string   // of any forfeit, or why the game is void
}
