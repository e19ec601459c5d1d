"""Finding what is worth remembering in code, history, reviews, chats, documents and the journal."""
