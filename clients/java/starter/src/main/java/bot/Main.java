package bot;

/** A Euchre bot. How it plays is in {@link Strategy}. */
public final class Main {
  private Main() {}

  /** Plays until Ctrl-C, or until a local match is over. */
  public static void main(String[] arguments) throws InterruptedException {
    try {
      new Connection(Strategy::decide).run();
    } catch (Connection.Failure failure) {
      System.err.println(failure.getMessage());
      System.exit(1);
    }
    System.exit(0);
  }
}
