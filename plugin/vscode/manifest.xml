<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="tensorpeek" Version="@PROJECT_VERSION@" Publisher="tensorpeek"
              TargetPlatform="@system@-@processor@"/>
    <DisplayName>tensorpeek</DisplayName>
    <Description>See tensors, matrices and images while you debug C++</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
