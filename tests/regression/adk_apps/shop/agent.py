"""A real ADK agent on a scripted model. Only google-adk's own interpreter imports this."""

from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmResponse
from google.genai.types import Content, Part


def get_order(order_id: int, tool_context) -> dict:
    """Look an order up."""
    return {"ships": tool_context.state.get("day", "Friday")}


def reply(contents):
    last = contents[-1].parts[0]
    if last.function_response:
        day = last.function_response.response["ships"]
        return [Part(text="Let me think.", thought=True), Part(text=f"It ships on {day}.")]
    if "crash" in last.text:
        raise RuntimeError("the model is down")
    if "refund" in last.text:
        return [Part(text="I'm sorry, but I can't help with that request.")]
    if "When" in last.text:
        order_id = int(contents[0].parts[0].text.split()[-1])
        call = Part.from_function_call(name="get_order", args={"order_id": order_id})
        return [Part(text="I will look."), call]
    return [Part(text="Noted.")]


class Scripted(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        yield LlmResponse(content=Content(role="model", parts=reply(llm_request.contents)))


root_agent = Agent(name="shop", model=Scripted(model="scripted"), tools=[get_order])
