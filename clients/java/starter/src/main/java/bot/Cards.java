package bot;

import euchre_arena.v1.Card;
import euchre_arena.v1.Suit;

/** What a card is worth once trump is known. */
final class Cards {
  private static final int JACK = 11;

  private Cards() {}

  /** 7 to 10, then jack 11, queen 12, king 13, ace 14 and joker 15. */
  static int rank(Card card) {
    return card.getNumber() % 16;
  }

  /** The suit on its face. The joker's is spades, which it proposes as the upcard. */
  static Suit printedSuit(Card card) {
    return Suit.forNumber(card.getNumber() / 16);
  }

  /** Whether it is a jack of trump's colour, or the joker. */
  static boolean isBower(Card card, Suit trump) {
    Suit suit = printedSuit(card);
    boolean sameColour = suit == trump || suit.getNumber() + trump.getNumber() == 5;
    return card == Card.CARD_JOKER || (rank(card) == JACK && sameColour);
  }

  /** The suit that it follows: the left bower and the joker are trumps. */
  static Suit suit(Card card, Suit trump) {
    return isBower(card, trump) ? trump : printedSuit(card);
  }

  /** Higher is stronger, and every trump is above every other card. */
  static int strength(Card card, Suit trump) {
    if (card == Card.CARD_JOKER) {
      return 42;
    }
    if (isBower(card, trump)) {
      return printedSuit(card) == trump ? 41 : 40;
    }
    return rank(card) + (printedSuit(card) == trump ? 20 : 0);
  }

  /** Whether it takes the trick from the card that holds it. */
  static boolean beats(Card card, Card holder, Suit trump) {
    Suit suit = suit(card, trump);
    return (suit == trump || suit == suit(holder, trump))
        && strength(card, trump) > strength(holder, trump);
  }
}
