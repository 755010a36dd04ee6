"""The three numbers by which a loser can check an election against its roll."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FinalTurnout:
    """The numbers as they stood when a question for invited voters closed."""

    invited: int
    """The invites that opened the question, less those that were revoked unused."""
    voted: int
    """The invites that were used. In a secret election that includes abstentions and withdrawn votes."""
    ballots: int
    """The votes that counted, each as one whatever its weight."""

    def in_words(self) -> str:
        return f"Invited: {self.invited:,}. Voted: {self.voted:,}. Ballots counted: {self.ballots:,}."

    def in_words_beside(self, votes: float) -> str:
        """For a result that may since have lost or gained votes."""
        if votes == self.ballots:
            return self.in_words()
        return f"{self.in_words()} Those are the numbers at the close."
