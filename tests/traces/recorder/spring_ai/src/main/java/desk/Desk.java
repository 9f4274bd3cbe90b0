package desk;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.ObservationFilter;
import java.util.Map;
import java.util.Objects;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.model.ModelOptionsUtils;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Desk {
  public static class Loans {
    @Tool(name = "renew_loan", description = "Renew a loan.")
    public String renew(String loan) {
      return "Renewed until 3 May.";
    }
  }

  @Bean
  @ConditionalOnProperty("spring.ai.tools.observations.include-content")
  ObservationFilter messages() {
    return context -> {
      if (context instanceof ChatModelObservationContext chat) {
        var prompt = chat.getRequest().getInstructions().stream()
            .map(m -> Map.of("role", m.getMessageType().getValue(), "content", Objects.toString(m.getText(), "")))
            .toList();
        chat.addHighCardinalityKeyValue(KeyValue.of("gen_ai.prompt", ModelOptionsUtils.toJsonString(prompt)));
        if (chat.getResponse() != null && !chat.getResponse().hasToolCalls()) {
          var answer = chat.getResponse().getResult().getOutput().getText();
          chat.addHighCardinalityKeyValue(KeyValue.of("gen_ai.completion", Objects.toString(answer, "")));
        }
      }
      return context;
    };
  }

  public static void main(String[] args) {
    try (var app = SpringApplication.run(Desk.class, args)) {
      app.getBean(ChatClient.Builder.class).build().prompt()
          .system("You are a concise library assistant.")
          .user("Please renew L-71.")
          .tools(new Loans())
          .call()
          .content();
    }
  }
}
