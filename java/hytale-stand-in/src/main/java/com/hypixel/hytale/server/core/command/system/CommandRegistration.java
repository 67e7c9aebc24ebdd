package com.hypixel.hytale.server.core.command.system;

public class CommandRegistration {}
