package bot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import euchre_arena.v1.Action;
import euchre_arena.v1.ActionKind;
import euchre_arena.v1.Card;
import euchre_arena.v1.Phase;
import euchre_arena.v1.PlayedCard;
import euchre_arena.v1.Suit;
import euchre_arena.v1.Turn;
import org.junit.jupiter.api.Test;

class StrategyTest {
  @Test
  void theLeftBowerTakesTheAceOfTrumps() {
    Turn turn =
        Turn.newBuilder()
            .setPhase(Phase.PHASE_PLAY)
            .setSeat(1)
            .setMaker(0)
            .setTrump(Suit.SUIT_HEARTS)
            .addTrick(PlayedCard.newBuilder().setSeat(0).setCard(Card.CARD_ACE_OF_HEARTS))
            .addLegalActions(play(Card.CARD_JACK_OF_DIAMONDS))
            .addLegalActions(play(Card.CARD_NINE_OF_HEARTS))
            .addLegalActions(play(Card.CARD_JACK_OF_HEARTS))
            .build();
    assertEquals(play(Card.CARD_JACK_OF_DIAMONDS), Strategy.decide(turn));
  }

  private static Action play(Card card) {
    return Action.newBuilder().setKind(ActionKind.ACTION_KIND_PLAY).setCard(card).build();
  }
}
