package com.hypixel.hytale.server.core;

public class Message {
  public final String text;

  private Message(String text) {
    this.text = text;
  }

  public static Message raw(String text) {
    return new Message(text);
  }
}
