package bot;

import euchre_arena.v1.Action;
import euchre_arena.v1.ActionKind;
import euchre_arena.v1.Card;
import euchre_arena.v1.Phase;
import euchre_arena.v1.PlayedCard;
import euchre_arena.v1.Suit;
import euchre_arena.v1.Turn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How the bot plays: like house:novice, until you improve it. */
final class Strategy {
  private Strategy() {}

  /** Picks one of the turn's legal actions. The turn holds all that this seat may know. */
  static Action decide(Turn turn) {
    return switch (turn.getPhase()) {
      case PHASE_FIRST_ROUND, PHASE_SECOND_ROUND -> bid(turn);
      // Better: empty a suit, so as to trump it later.
      case PHASE_DISCARD -> lowToHigh(turn).get(0);
      case PHASE_PLAY -> turn.getTrickCount() == 0 ? lead(turn) : follow(turn);
      // Never defends alone: a pass comes first.
      default -> turn.getLegalActions(0);
    };
  }

  /**
   * Makes trump on a bower and two more trumps.
   *
   * <p>Better: count side aces, mind who gets the upcard, and go alone with a great hand.
   */
  private static Action bid(Turn turn) {
    List<Card> cards = new ArrayList<>(turn.getHandList());
    if (turn.getPhase() == Phase.PHASE_FIRST_ROUND && turn.getSeat() == turn.getDealer()) {
      cards.add(turn.getUpcard());
    }
    Action best = turn.getLegalActions(0);
    boolean stuck = best.getKind() != ActionKind.ACTION_KIND_PASS;
    long most = 0;
    for (Action call : turn.getLegalActionsList()) {
      boolean ordersUp = call.getKind() == ActionKind.ACTION_KIND_ORDER_UP;
      if (call.getAlone() || !(ordersUp || call.getKind() == ActionKind.ACTION_KIND_NAME_TRUMP)) {
        continue;
      }
      Suit suit = ordersUp ? Cards.printedSuit(turn.getUpcard()) : call.getSuit();
      long trumps = cards.stream().filter(card -> Cards.suit(card, suit) == suit).count();
      boolean bower = cards.stream().anyMatch(card -> Cards.isBower(card, suit));
      if ((stuck || (bower && trumps >= 3)) && trumps > most) {
        best = call;
        most = trumps;
      }
    }
    return best;
  }

  /**
   * Leads its highest card, but as a defender keeps its trumps back.
   *
   * <p>Better: work out from the finished tricks which cards can no longer be beaten.
   */
  private static Action lead(Turn turn) {
    Suit trump = turn.getTrump();
    List<Action> plays = lowToHigh(turn);
    List<Action> plain =
        plays.stream().filter(play -> Cards.suit(play.getCard(), trump) != trump).toList();
    List<Action> choice = isMaker(turn, turn.getSeat()) || plain.isEmpty() ? plays : plain;
    return choice.get(choice.size() - 1);
  }

  /**
   * Wins as cheaply as it can, unless an ally holds the trick.
   *
   * <p>Better: think of who is still to play.
   */
  private static Action follow(Turn turn) {
    List<Action> plays = lowToHigh(turn);
    PlayedCard holder = holder(turn);
    if (isMaker(turn, holder.getSeat()) == isMaker(turn, turn.getSeat())) {
      return plays.get(0);
    }
    return plays.stream()
        .filter(play -> Cards.beats(play.getCard(), holder.getCard(), turn.getTrump()))
        .findFirst()
        .orElse(plays.get(0));
  }

  /** The card that is winning the trick so far. */
  private static PlayedCard holder(Turn turn) {
    PlayedCard holder = turn.getTrick(0);
    for (PlayedCard played : turn.getTrickList()) {
      if (Cards.beats(played.getCard(), holder.getCard(), turn.getTrump())) {
        holder = played;
      }
    }
    return holder;
  }

  /** Whether a seat made trump, or is the partner of the one that did. */
  private static boolean isMaker(Turn turn, int seat) {
    boolean partners = turn.getRules().getPlayers() == 4;
    return seat == turn.getMaker() || (partners && seat % 2 == turn.getMaker() % 2);
  }

  /** The legal plays or discards, weakest card first. Kinds newer than proto/ are left out. */
  private static List<Action> lowToHigh(Turn turn) {
    Comparator<Action> byStrength =
        Comparator.comparingInt(action -> Cards.strength(action.getCard(), turn.getTrump()));
    return turn.getLegalActionsList().stream()
        .filter(action -> action.getKind() != ActionKind.UNRECOGNIZED)
        .sorted(byStrength.thenComparingInt(Action::getCardValue))
        .toList();
  }
}
