//! The rules that every kind of mail has to state.

/// Mail with a lower number leaves first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    Confirmation = 0,
    /// Other mail that its recipient is waiting for.
    Personal = 1,
    /// Mail that nobody is waiting for, which may not touch the send budget's reserve.
    Bulk = 2,
}

/// Who can cause a mail, and so which limits it meets.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// Anyone who can give an address. It counts against the mailbox's allowance.
    Anyone,
    /// The holder of a signed link, the owner, or the list itself.
    Trusted,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OptOut {
    /// Its reader has just asked for it, so it has no unsubscribe link.
    NotOffered,
    /// The mail has an unsubscribe link but is sent regardless, since it is what the person joined
    /// for.
    OfferedButSent,
    /// The mail has an unsubscribe link, and an opt-out stops it.
    Honoured,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    Entry,
    Owner,
    /// The address in the mail's content.
    Given,
}

/// The main link in a mail.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Confirm,
    Status,
    Data,
    Invite,
    Console,
    None,
}

/// What must still hold when a mail's turn comes.
#[derive(Clone, Copy, PartialEq)]
pub enum WantedWhile {
    Pending,
    InviteIsOpen,
    HasLeft,
    CodeCouldAdmit,
    HasPasses,
    IsToldOfRejection,
    /// The person has not left, and has been neither rejected nor let in.
    StillToBeLetIn,
    Always,
}

/// It has no default, so that a new kind of mail has to state each rule.
pub struct Rules {
    pub name: &'static str,
    pub priority: Priority,
    pub cause: Cause,
    pub opt_out: OptOut,
    pub recipient: Recipient,
    pub link: Link,
    pub has_code: bool,
    pub wanted_while: WantedWhile,
    pub rewordable: bool,
}
