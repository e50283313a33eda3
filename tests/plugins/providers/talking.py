FALLBACK = "Sorry, a colleague will write to you."


async def say(session, text, streamed):
    """The reply, whose text is all that the customer was shown."""
    if not streamed:
        return await session.send(text)
    stream = session.stream(text)
    shown = "".join([piece async for piece in stream])
    assert shown == stream.reply.text
    return stream.reply
